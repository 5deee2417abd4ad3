import * as z from 'zod/mini'

export const detectorSchema = z.literal('none')

export type DetectorConfig = z.output<typeof detectorSchema>
