package Koha::Plugin::Bookwheel::Queries;

# Runs the fixed queries in queries.sql. It needs a database handle, and nothing else of Koha.

use strict;
use warnings;

use Digest::MD5    qw(md5_hex);
use Encode         qw(encode_utf8);
use File::Basename qw(dirname);

my %SQL = do {
    open my $file, '<', dirname(__FILE__) . '/queries.sql' or die "queries.sql: $!";
    local $/;
    <$file> =~ /^-- name: (\w+)\n(.*?);$/gms;
};
my %IN_FEED = map { $_ => 1 }
    qw(about records record_ids copies copies_of copies_named copy_ids away patrons withheld loans holds);

# `hidden_items` is OpacHiddenItems. With `only_forever`, the default privacy counts as "never".
sub new {
    my ( $class, %self ) = @_;
    return bless \%self, $class;
}

# The feed's reply, or nothing for a query that it does not offer.
sub answer {
    my ( $self, $query, $values ) = @_;
    return unless $IN_FEED{$query} && ref $values eq 'HASH';
    my $result  = $self->_run( $query, $values );
    my @columns = @{ $result->{NAME} };
    my $rows    = $result->fetchall_arrayref;
    my $digest  = '';
    if ( defined $values->{unless} ) {
        no warnings 'uninitialized';
        $digest = md5_hex( encode_utf8( join "\n", map { join "\t", @$_ } @$rows ) );
    }
    my $is_same = $digest && $digest eq $values->{unless};
    return { columns => \@columns, rows => $is_same ? undef : $rows, count => scalar @$rows, digest => $digest };
}

sub rows {
    my ( $self, $query ) = @_;
    return $self->_run( $query, {} )->fetchall_arrayref;
}

# Whether a patron's history may be used, and their audience if they are young.
sub reader {
    my ( $self, $number ) = @_;
    my ( $is_kept, $audience ) = $number ? $self->_run( 'reader', { ids => [$number] } )->fetchrow_array : ();
    return { is_kept => $is_kept ? 1 : 0, audience => $audience };
}

sub _run {
    my ( $self, $query, $values ) = @_;
    my %blanks = (
        ( map { $_ => _whole( $values->{$_} ) } qw(since after limit) ),
        ids          => join( ',', 0, map { _whole($_) } @{ $values->{ids} // [] } ),
        most_private => $self->{only_forever} ? 0 : 1,
        is_hidden    => $self->_hidden_condition,
    );
    my $sql = $SQL{$query};
    1 while $sql =~ s/\{(\w+)\}/$SQL{$1}/g;
    my $statement = $self->{dbh}->prepare( $sql =~ s/:([a-z_]+)/$blanks{$1}/gr );
    $statement->execute or die "The query $query failed";
    return $statement;
}

sub _hidden_condition {
    my ($self) = @_;
    my ( $dbh, $rules ) = ( $self->{dbh}, $self->{hidden_items} // {} );
    my @tests;
    for my $column ( sort keys %$rules ) {
        my @values = ref $rules->{$column} ? @{ $rules->{$column} } : $rules->{$column};
        push @tests, map { 'i.' . $dbh->quote_identifier($column) . ' = ' . $dbh->quote($_) } @values;
    }
    return '(' . join( ' OR ', 0, @tests ) . ') IS TRUE';
}

sub _whole {
    my ($value) = @_;
    return ( $value // '' ) =~ /\A(\d{1,18})\z/a ? $1 : 0;
}

1;
