# Runs the plugin's queries, or plain SQL, for each line of JSON. The argument is MariaDB's socket.
use strict;
use warnings;
use DBI;
use JSON::XS;
use Koha::Plugin::Bookwheel::Queries;

$| = 1;
my %options = ( RaiseError => 1, PrintError => 0, mysql_enable_utf8mb4 => 1 );
my $dbh     = DBI->connect( "dbi:mysql:mysql_socket=$ARGV[0]", 'root', '', \%options );
while ( my $line = <STDIN> ) {
    my $call    = decode_json($line);
    my $queries = Koha::Plugin::Bookwheel::Queries->new( dbh => $dbh, %{ $call->{settings} } );
    my $result  = eval {
              $call->{sql}    ? $dbh->do( $call->{sql}, undef, @{ $call->{values} } )
            : $call->{reader} ? $queries->reader( $call->{reader} )
            :                   $queries->answer( $call->{query}, $call->{values} );
    };
    print encode_json( { result => $result, error => $@ } ), "\n";
}
