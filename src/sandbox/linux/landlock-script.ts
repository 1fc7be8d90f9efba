// Node cannot make a system call of its own choosing. Perl can, starts in two milliseconds, and is on nearly
// every Linux machine. The script loads no module, since a sandbox may hide them.
import { PERL_TAKES_WORDS } from "./orders.ts";

export const PRINT_LANDLOCK_VERSION = "print syscall(444, 0, 0, 1)";

/** Arguments: NAME=VALUE settings, `--`, grants as RIGHTS:PATH, `--`, then the command unless orders bring it. */
export const CONFINE_AND_RUN = String.raw`
sub fail { print STDERR "tiro: Landlock: cannot $_[0]: $!\n"; exit 126 }
sub section { my @words; while ((my $word = shift @ARGV) ne "--") { push @words, $word } @words }
my %setting = map { split /=/, $_, 2 } section();
my @grants = section();
${PERL_TAKES_WORDS}
my ($CLOSE_RANGE, $OPENAT2, $CREATE_RULESET, $ADD_RULE, $RESTRICT_SELF) = (436, 437, 444, 445, 446);
my ($CLOSE_ON_EXEC, $O_PATH, $NO_SYMLINKS, $AT_FDCWD, $PATH_BENEATH) = (4, 0x200000, 4, -100, 1);

my $handled = pack "QQQ", $setting{handled}, 0, $setting{scoped};
my $ruleset = syscall $CREATE_RULESET, $handled, length $handled, 0;
$ruleset >= 0 or fail "create a ruleset";

# A grant that fails only leaves the command with less. The kernel refuses a folder's rights on a file.
sub grant {
  my ($descriptor, $rights) = @_;
  for my $mask ($setting{handled}, $setting{ofFiles}) {
    my $rule = pack "Ql", int($rights) & int($mask), $descriptor;
    return if syscall($ADD_RULE, $ruleset, $PATH_BENEATH, $rule, 0) == 0;
  }
}
for (@grants) {
  my ($rights, $path) = split /:/, $_, 2;
  if ($path =~ /^\d$/) { grant($path, $rights); next }
  my $how = pack "QQQ", $O_PATH, 0, $NO_SYMLINKS;
  my $descriptor = syscall $OPENAT2, $AT_FDCWD, $path, $how, length $how;
  next if $descriptor < 0;
  grant($descriptor, $rights);
  syscall $CLOSE_RANGE, $descriptor, $descriptor, 0;
}

if ($setting{filter}) {
  my ($NO_NEW_PRIVS, $SET_SECCOMP, $FILTER_MODE, $CAPABILITY_VERSION) = (38, 22, 2, 0x20080522);
  my $header = pack "Ll", $CAPABILITY_VERSION, 0;
  my $kept = pack "L6", $setting{capabilities}, $setting{capabilities}, 0, 0, 0, 0;
  syscall(int $setting{capset}, $header, $kept) == 0 or fail "drop capabilities";
  syscall(int $setting{prctl}, $NO_NEW_PRIVS, 1, 0, 0, 0) == 0 or fail "give up privileges";
  my $filter = pack "H*", $setting{filter};
  my $program = pack "S x6 P", length($filter) / 8, $filter;
  syscall(int $setting{prctl}, $SET_SECCOMP, $FILTER_MODE, $program, 0, 0) == 0 or fail "load the filter";
}
syscall($RESTRICT_SELF, $ruleset, 0) == 0 or fail "apply the ruleset";
syscall($CLOSE_RANGE, 3, 0x7fffffff, $CLOSE_ON_EXEC) == 0 or fail "close descriptors";

for (delete @ENV{grep /^TIRO_CARRIED_/, keys %ENV}) {
  my ($name, $value) = split /=/, $_, 2;
  $ENV{$name} = $value;
}
$SIG{$_} = "DEFAULT" for qw(INT QUIT TERM);
exec { $ARGV[0] } @ARGV;
print STDERR "$ARGV[0]: $!\n";
exit($! == 2 ? 127 : 126);
`;
