package Koha::Plugin::Bookwheel::Controller;

# The plugin's two routes: a token for the signed-in patron, and the feed for `bookwheel sync`.

use Modern::Perl;
use Mojo::Base 'Mojolicious::Controller';

use Digest::SHA  qw(hmac_sha256 sha256_hex);
use MIME::Base64 qw(encode_base64url);
use Mojo::Date;
use Mojo::JSON qw(encode_json);

use Koha::Plugin::Bookwheel;

# The token is signed here, so that no worker of Koha ever waits for Bookwheel.
sub token {
    my ($c) = @_;
    my ( $plugin, $settings ) = _plugin($c);
    my $patron = $c->stash('koha.user');
    my $reader = $plugin->queries->reader( $patron && $patron->id );
    return $c->rendered(204) unless $settings->{token_secret} && $reader->{is_kept};

    my $expires = time + 60 * $settings->{token_minutes};
    my $purpose = ( $c->param('purpose') // '' ) eq 'account' ? 'account' : 'patron';
    my $claims  = { sub => '' . $patron->id, aud => "bookwheel:$purpose", exp => $expires, readers => $reader->{audience} };
    my $token   = join '.', map { encode_base64url( encode_json($_) ) } { alg => 'HS256', typ => 'JWT' }, $claims;
    $token .= '.' . encode_base64url( hmac_sha256( $token, $settings->{token_secret} ) );
    return $c->render( json => { token => $token, expires_at => Mojo::Date->new($expires)->to_datetime } );
}

sub feed {
    my ($c) = @_;
    my ( $plugin, $settings ) = _plugin($c);
    my $secret = $c->req->headers->header('X-Bookwheel-Secret') // '';
    return $c->render( status => 403, json => { error => 'The secret is wrong.' } )
        unless sha256_hex($secret) eq ( $settings->{feed_hash} // '' );

    my $answer = $plugin->queries->answer( $c->stash('query'), $c->req->json );
    return $c->render( status => 400, json => { error => 'There is no such query.' } ) unless $answer;
    return $c->render( json => $answer );
}

sub _plugin {
    my ($c) = @_;
    my $plugin = Koha::Plugin::Bookwheel->new;
    $c->res->headers->cache_control('no-store');
    return ( $plugin, $plugin->is_enabled ? $plugin->settings : {} );
}

1;
