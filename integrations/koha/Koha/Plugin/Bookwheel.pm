package Koha::Plugin::Bookwheel;

# Bookwheel's rows in the OPAC. Koha calls Bookwheel only when these settings are saved.

use Modern::Perl;
use parent 'Koha::Plugins::Base';

use Bytes::Random::Secure qw(random_bytes_hex);
use Digest::SHA           qw(sha256_hex);
use Mojo::JSON            qw(from_json to_json);
use Mojo::UserAgent;

use C4::Context;
use Koha::Plugin::Bookwheel::Queries;

our $VERSION = '1.1.0';

my @PAGES = qw(home record account);

sub new {
    my ( $class, $args ) = @_;
    $args->{metadata} = {
        name            => 'Bookwheel',
        author          => 'The Bookwheel project',
        description     => 'Personal book carousels on the home, record and account pages.',
        version         => $VERSION,
        minimum_version => '24.05',
        date_authored   => '2027-01-04',
        date_updated    => '2027-01-04',
    };
    return $class->SUPER::new($args);
}

sub install       { return 1 }
sub api_namespace { return 'bookwheel' }
sub api_routes    { return from_json( shift->mbf_read('openapi.json') ) }

sub settings {
    my ($self) = @_;
    return from_json( $self->retrieve_data('settings') // '{}' );
}

sub queries {
    my ($self) = @_;
    return Koha::Plugin::Bookwheel::Queries->new(
        dbh          => C4::Context->dbh,
        hidden_items => scalar C4::Context->yaml_preference('OpacHiddenItems'),
        only_forever => $self->settings->{only_forever},
    );
}

sub opac_js {
    my ($self) = @_;
    my $settings = $self->settings;
    return '' unless $settings->{address};
    my $reader = $self->queries->reader( ( C4::Context->userenv // {} )->{number} );
    my $page   = to_json( { %$settings{qw(address pages)}, %$reader{qw(audience is_kept)} } );
    $page =~ s/</\\u003c/g;
    return sprintf "<script>\n%s\n</script>", $self->mbf_read('opac.js') =~ s/\(BOOKWHEEL_PAGE\)/($page)/r;
}

sub configure {
    my ($self)   = @_;
    my $cgi      = $self->{cgi};
    my $template = $self->get_template( { file => 'configure.tt' } );
    my $is_saved = $cgi->request_method eq 'POST' && ( $cgi->param('op') // '' ) eq 'cud-save';
    my $problem  = $is_saved && $self->_save($cgi);
    my $settings = $self->settings;
    $template->param(
        saved        => $is_saved && !$problem,
        problem      => $problem,
        address      => $problem ? scalar $cgi->param('address') : $settings->{address},
        source_url   => $settings->{source_url},
        only_forever => $settings->{only_forever},
        pages        => $settings->{pages} // { map { $_ => 1 } @PAGES },
        kept         => $self->queries->rows('kept')->[0][0],
        withheld     => $self->queries->rows('withheld'),
    );
    return $self->output_html( $template->output );
}

# Returns what is wrong, if anything. The key is used once and never stored.
sub _save {
    my ( $self, $cgi ) = @_;
    my ( $address, $key ) = map { ( $cgi->param($_) // '' ) =~ s/^\s+|\s+$//gr } qw(address key);
    $address =~ s{/+$}{};
    return 'The address must look like https://books.example.org.'
        unless $address =~ m{^https?://[\w.:\[\]-]+(/[\w.~-]+)*$}a;

    my $settings = $self->settings;
    if ( $key || $address ne ( $settings->{address} // '' ) ) {
        return 'Paste the key just as it was printed.' unless $key =~ /^[!-~]+$/;
        my %secrets = map { $_ => random_bytes_hex(32) } qw(feed_secret token_secret);
        my $call    = Mojo::UserAgent->new( request_timeout => 10 )
            ->put( "$address/koha", { Authorization => "Bearer $key" }, json => \%secrets );
        my $reply = ref $call->res->json eq 'HASH' ? $call->res->json : {};
        return $reply->{detail} if $reply->{detail} && $call->res->code != 404;
        my $cause = $call->error ? $call->error->{message} : 'something else does';
        return "Bookwheel does not answer at $address ($cause)." unless $reply->{token_minutes};
        $settings = {
            address      => $address,
            feed_hash    => sha256_hex( $secrets{feed_secret} ),
            token_secret => $secrets{token_secret},
            %$reply{qw(source_url token_minutes)},
        };
    }
    $settings->{only_forever} = $cgi->param('only_forever') ? 1 : 0;
    $settings->{pages}        = { map { $_ => $cgi->param($_) ? 1 : 0 } @PAGES };
    $self->store_data( { settings => to_json($settings) } );
    return;
}

1;
