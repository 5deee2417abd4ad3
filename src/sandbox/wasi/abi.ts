// The numbers and signatures of WASI preview 1, from its wasi_snapshot_preview1.witx and typenames.witx.

export const NAMESPACE = 'wasi_snapshot_preview1'

/** Each call's parameters: `i` is 32 bits and `I` is 64. All but `proc_exit` return an errno. */
export const SIGNATURES = {
  args_get: 'ii',
  args_sizes_get: 'ii',
  environ_get: 'ii',
  environ_sizes_get: 'ii',
  clock_res_get: 'ii',
  clock_time_get: 'iIi',
  fd_advise: 'iIIi',
  fd_allocate: 'iII',
  fd_close: 'i',
  fd_datasync: 'i',
  fd_fdstat_get: 'ii',
  fd_fdstat_set_flags: 'ii',
  fd_fdstat_set_rights: 'iII',
  fd_filestat_get: 'ii',
  fd_filestat_set_size: 'iI',
  fd_filestat_set_times: 'iIIi',
  fd_pread: 'iiiIi',
  fd_prestat_get: 'ii',
  fd_prestat_dir_name: 'iii',
  fd_pwrite: 'iiiIi',
  fd_read: 'iiii',
  fd_readdir: 'iiiIi',
  fd_renumber: 'ii',
  fd_seek: 'iIii',
  fd_sync: 'i',
  fd_tell: 'ii',
  fd_write: 'iiii',
  path_create_directory: 'iii',
  path_filestat_get: 'iiiii',
  path_filestat_set_times: 'iiiiIIi',
  path_link: 'iiiiiii',
  path_open: 'iiiiiIIii',
  path_readlink: 'iiiiii',
  path_remove_directory: 'iii',
  path_rename: 'iiiiii',
  path_symlink: 'iiiii',
  path_unlink_file: 'iii',
  poll_oneoff: 'iiii',
  proc_exit: 'i',
  proc_raise: 'i',
  sched_yield: '',
  random_get: 'ii',
  sock_accept: 'iii',
  sock_recv: 'iiiiii',
  sock_send: 'iiiii',
  sock_shutdown: 'ii',
} as const

export type CallName = keyof typeof SIGNATURES

/** A call's arguments as it gets them: 32 bits unsigned, 64 bits signed. */
export type ArgumentsOf<Signature> = Signature extends `${infer First}${infer Rest}`
  ? [First extends 'I' ? bigint : number, ...ArgumentsOf<Rest>]
  : []

/** By their POSIX names, which are also the codes of Node's errors. */
export const ERRNO = {
  EACCES: 2,
  EAGAIN: 6,
  EBADF: 8,
  EBUSY: 10,
  EDQUOT: 19,
  EEXIST: 20,
  EFAULT: 21,
  EFBIG: 22,
  EILSEQ: 25,
  EINVAL: 28,
  EIO: 29,
  EISDIR: 31,
  ELOOP: 32,
  EMFILE: 33,
  EMLINK: 34,
  ENAMETOOLONG: 37,
  ENFILE: 41,
  ENOENT: 44,
  ENOMEM: 48,
  ENOSPC: 51,
  ENOSYS: 52,
  ENOTDIR: 54,
  ENOTEMPTY: 55,
  ENOTSOCK: 57,
  ENOTSUP: 58,
  ENXIO: 60,
  EOVERFLOW: 61,
  EPERM: 63,
  EROFS: 69,
  ESPIPE: 70,
  ESTALE: 72,
  ETXTBSY: 74,
  EXDEV: 75,
  ENOTCAPABLE: 76,
} as const

/** Fails a call with an errno. It is no `Error`, since programs fail calls by the thousand and a stack costs time. */
export class Failure {
  readonly code: string

  constructor(code: string) {
    this.code = code
  }
}

/** Thrown through the program to end it. */
export class Exit {
  readonly code: number

  constructor(code: number) {
    this.code = code
  }
}

export function fail(code: keyof typeof ERRNO): never {
  throw new Failure(code)
}

/** The POSIX name of a call's failure, or of a system call's. Anything else is a fault, and is thrown on. */
export function codeOf(error: unknown): string {
  if (error instanceof Failure || (error instanceof Error && 'syscall' in error)) return (error as Failure).code
  throw error
}

export const errnoOf = (error: unknown): number => ERRNO[codeOf(error) as keyof typeof ERRNO] ?? ERRNO.EIO

export const RIGHT = {
  datasync: 1 << 0,
  read: 1 << 1,
  seek: 1 << 2,
  setFlags: 1 << 3,
  sync: 1 << 4,
  tell: 1 << 5,
  write: 1 << 6,
  advise: 1 << 7,
  allocate: 1 << 8,
  pathCreateDirectory: 1 << 9,
  pathCreateFile: 1 << 10,
  pathOpen: 1 << 13,
  readdir: 1 << 14,
  pathReadlink: 1 << 15,
  pathRenameSource: 1 << 16,
  pathRenameTarget: 1 << 17,
  pathStat: 1 << 18,
  pathSetSize: 1 << 19,
  pathSetTimes: 1 << 20,
  stat: 1 << 21,
  setSize: 1 << 22,
  setTimes: 1 << 23,
  pathRemoveDirectory: 1 << 25,
  pathUnlinkFile: 1 << 26,
  poll: 1 << 27,
} as const

const rights = (...names: (keyof typeof RIGHT)[]): number => names.reduce((all, name) => all | RIGHT[name], 0)

// No set holds the rights to make links or to use sockets.
export const STREAM_RIGHTS = rights('setFlags', 'stat', 'poll')
export const FILE_READING = rights('read', 'seek', 'tell', 'setFlags', 'advise', 'stat', 'poll', 'sync', 'datasync')
export const FILE_WRITING = rights('write', 'allocate', 'setSize', 'setTimes')
export const FOLDER_READING = rights('pathOpen', 'readdir', 'pathReadlink', 'pathStat', 'stat', 'setFlags')
export const FOLDER_WRITING =
  rights('pathCreateDirectory', 'pathCreateFile', 'pathRenameSource', 'pathRenameTarget', 'pathSetSize') |
  rights('pathSetTimes', 'pathRemoveDirectory', 'pathUnlinkFile', 'setTimes', 'sync', 'datasync')
export const ALL_RIGHTS = FILE_READING | FILE_WRITING | FOLDER_READING | FOLDER_WRITING

export const FILETYPE = { unknown: 0, directory: 3, file: 4, symlink: 7 } as const
export const FDFLAG = { append: 1, dsync: 2, nonblock: 4, rsync: 8, sync: 16, all: 31 } as const
export const OFLAG = { create: 1, directory: 2, exclusive: 4, truncate: 8, all: 15 } as const
export const FSTFLAG = { atime: 1, atimeNow: 2, mtime: 4, mtimeNow: 8, all: 15 } as const
export const EVENT = { clock: 0, read: 1, write: 2 } as const
export const FOLLOW_SYMLINK = 1
