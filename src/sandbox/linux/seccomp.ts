// The system-call filter, as the classic BPF program that the kernel takes.

/** A value of `process.arch`. */
export type Processor = "x64" | "arm64";

/** The sockets that a command may open. */
export interface SocketRights {
  readonly internet: boolean;
  /** With `pairs`, only connected pairs, which reach nothing else. */
  readonly unix: "pairs" | "streams" | "all";
}

interface Architecture {
  readonly auditId: number;
  readonly socket: number;
  readonly socketpair: number;
  readonly ioctl: number;
  /** ptrace, process_vm_readv, process_vm_writev, pidfd_getfd, add_key, request_key, keyctl */
  readonly forbidden: readonly number[];
}

const ARCHITECTURES: Readonly<Record<Processor, Architecture>> = {
  x64: {
    auditId: 0xc000003e,
    socket: 41,
    socketpair: 53,
    ioctl: 16,
    forbidden: [101, 310, 311, 438, 248, 249, 250],
  },
  arm64: {
    auditId: 0xc00000b7,
    socket: 198,
    socketpair: 199,
    ioctl: 29,
    forbidden: [117, 270, 271, 438, 217, 218, 219],
  },
};

// io_uring can open sockets without a system call that a filter sees.
const IO_URING_CALLS = [425, 426, 427];
const FIRST_X32_CALL = 0x40000000;
const FAMILY = { unix: 1, inet: 2, inet6: 10, netlink: 16 };
const SOCKET_TYPE = { mask: 15, stream: 1, seqpacket: 5 };
const TERMINAL_INJECTION = { TIOCSTI: 0x5412, TIOCLINUX: 0x541c };

const INSTRUCTION_BYTES = 8;
const FIELD = { call: 0, architecture: 4, firstArgument: 16, secondArgument: 24 };
const OPCODE = { load: 0x20, and: 0x54, jumpIfEqual: 0x15, jumpIfAtLeast: 0x35, return: 0x06 };

type Instruction = readonly [opcode: number, skipIfTrue: number, skipIfFalse: number, operand: number];

const ALLOW: Instruction = [OPCODE.return, 0, 0, 0x7fff0000];
const EPERM: Instruction = [OPCODE.return, 0, 0, 0x00050000 + 1];
const ENOSYS: Instruction = [OPCODE.return, 0, 0, 0x00050000 + 38];

function load(field: number): Instruction {
  return [OPCODE.load, 0, 0, field];
}

/** Runs `block`, which must end by returning, when the loaded value is one of `values`. */
function whenOneOf(values: readonly number[], block: readonly Instruction[]): Instruction[] {
  const tests = values.map((value, index): Instruction => {
    const testsLeft = values.length - index - 1;
    return [OPCODE.jumpIfEqual, testsLeft, testsLeft === 0 ? block.length : 0, value];
  });
  return [...tests, ...block];
}

function socketRules(calls: Architecture, { internet, unix }: SocketRights): Instruction[] {
  // One end of a datagram pair can still send to any unix socket.
  const onlyStreams: Instruction[] = [
    load(FIELD.secondArgument),
    [OPCODE.and, 0, 0, SOCKET_TYPE.mask],
    ...whenOneOf([SOCKET_TYPE.stream, SOCKET_TYPE.seqpacket], [ALLOW]),
    EPERM,
  ];
  const byType = unix === "all" ? [ALLOW] : onlyStreams;
  const families = [FAMILY.netlink, ...(internet ? [FAMILY.inet, FAMILY.inet6] : [])];
  const byFamily = [
    load(FIELD.firstArgument),
    ...whenOneOf(families, [ALLOW]),
    // Neither a read-only mount nor a network namespace stops a connection to a unix socket.
    ...(unix === "pairs" ? [] : whenOneOf([FAMILY.unix], byType)),
    EPERM,
  ];
  return [...whenOneOf([calls.socket], byFamily), ...whenOneOf([calls.socketpair], byType)];
}

function program(calls: Architecture, sockets: SocketRights): Instruction[] {
  return [
    load(FIELD.architecture),
    [OPCODE.jumpIfEqual, 1, 0, calls.auditId],
    ENOSYS,
    load(FIELD.call),
    [OPCODE.jumpIfAtLeast, 0, 1, FIRST_X32_CALL],
    ENOSYS,
    ...whenOneOf(IO_URING_CALLS, [ENOSYS]),
    ...whenOneOf(calls.forbidden, [EPERM]),
    ...socketRules(calls, sockets),
    ...whenOneOf(
      [calls.ioctl],
      [load(FIELD.secondArgument), ...whenOneOf(Object.values(TERMINAL_INJECTION), [EPERM]), ALLOW],
    ),
    ALLOW,
  ];
}

export function isSupportedProcessor(name: string): name is Processor {
  return name in ARCHITECTURES;
}

export function seccompFilter(processor: Processor, sockets: SocketRights): Buffer {
  const instructions = program(ARCHITECTURES[processor], sockets);
  const bytes = new DataView(new ArrayBuffer(INSTRUCTION_BYTES * instructions.length));
  instructions.forEach(([opcode, skipIfTrue, skipIfFalse, operand], index) => {
    const at = INSTRUCTION_BYTES * index;
    bytes.setUint16(at, opcode, true);
    bytes.setUint8(at + 2, skipIfTrue);
    bytes.setUint8(at + 3, skipIfFalse);
    bytes.setUint32(at + 4, operand, true);
  });
  return Buffer.from(bytes.buffer);
}
