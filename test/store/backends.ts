import { afterAll, beforeAll, describe } from 'vitest'
import type { StoreLocation } from '../../src/store/open.ts'
import { type Cluster, noPostgres, startPostgres } from '../support/postgres.ts'
import { tempDir } from '../support/temp.ts'

export function onPostgres(suite: (cluster: () => Cluster) => void) {
  describe.skipIf(noPostgres())('on PostgreSQL', () => {
    let cluster: Cluster
    beforeAll(async () => {
      cluster = await startPostgres()
    })
    afterAll(() => cluster.remove())
    suite(() => cluster)
  })
}

/** Runs one suite on both databases. `fresh` gives the place of an empty store. */
export function onBothDatabases(suite: (fresh: () => Promise<StoreLocation>) => void) {
  describe('on SQLite', () => suite(async () => ({ home: tempDir() })))
  onPostgres((cluster) => suite(async () => ({ home: tempDir(), url: await cluster().newDatabase() })))
}
