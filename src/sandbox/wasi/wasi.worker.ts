import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads'
import { GloveboxError } from '../../errors.ts'
import { chooseDisk, type Disk } from './files/disk.ts'
import { Guest } from './guest.ts'
import { execute } from './host.ts'
import type { FromWorker, Job, Line, Question } from './protocol.ts'
import type { WasmModule } from './webassembly.ts'

const port = parentPort as MessagePort
/** The main thread sets this once an answer waits on the port. */
const answered = workerData as Int32Array

const line: Line = {
  tell: (message) => port.postMessage(message),
  ask(...question) {
    Atomics.store(answered, 0, 0)
    line.tell({ type: 'question', question: question as unknown as Question })
    while (Atomics.load(answered, 0) === 0) Atomics.wait(answered, 0, 0)
    return receiveMessageOnPort(port)?.message
  },
}

let module: WasmModule
let disk: Disk | undefined

function run(job: Job): FromWorker {
  module = job.module ?? module
  const guest = new Guest(job, line)
  try {
    if (job.bounds?.folders.length) {
      disk ??= chooseDisk(line)
      guest.grant(job.bounds, disk)
    }
    const exitCode = execute(module, guest)
    return {
      type: 'finished',
      exitCode,
      stdout: guest.stdout.taken(),
      stderr: guest.stderr.taken(),
      read: [...guest.read],
    }
  } catch (error) {
    if (!(error instanceof GloveboxError)) throw error
    return { type: 'stopped', code: error.code, message: error.message, ...(error.hint && { hint: error.hint }) }
  } finally {
    guest.close()
  }
}

port.on('message', (job: Job) => line.tell(run(job)))
line.tell({ type: 'ready' })
