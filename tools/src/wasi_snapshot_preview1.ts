// AssemblyScript imports a declared function from the module that its file is named after.

export declare function args_sizes_get(count: usize, size: usize): i32
export declare function args_get(pointers: usize, text: usize): i32
export declare function clock_time_get(clock: u32, precision: u64, time: usize): i32
export declare function fd_close(fd: u32): i32
export declare function fd_filestat_get(fd: u32, stats: usize): i32
export declare function fd_read(fd: u32, vectors: usize, count: usize, read: usize): i32
export declare function fd_readdir(fd: u32, buffer: usize, length: usize, cookie: u64, used: usize): i32
export declare function fd_sync(fd: u32): i32
export declare function fd_write(fd: u32, vectors: usize, count: usize, written: usize): i32
export declare function path_create_directory(fd: u32, path: usize, length: usize): i32
export declare function path_open(
  fd: u32,
  lookup: u32,
  path: usize,
  length: usize,
  how: u32,
  rights: u64,
  inheriting: u64,
  flags: u32,
  opened: usize,
): i32
export declare function path_rename(fd: u32, from: usize, fromLength: usize, toFd: u32, to: usize, toLength: usize): i32
export declare function proc_exit(code: u32): void
