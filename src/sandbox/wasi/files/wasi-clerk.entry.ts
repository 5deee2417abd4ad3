// Does errands in folders on macOS, since a worker thread cannot change its working folder. It runs no program's code,
// and leaves when its parent does.
import { type Errand, runErrand } from './operations.ts'

process.on('message', (errand: Errand) => process.send?.(runErrand(errand)))
