import * as z from 'zod/mini'
import { QUESTIONS } from '../detector.ts'
import { endpoint, type Service } from './service.ts'

const questions = Object.fromEntries(
  Object.entries(QUESTIONS).map(([id, property]) => [
    id,
    { type: 'noul', instructions: `Is it true that untrusted_content ${property}?` },
  ]),
)

const replySchema = z.object({ answers: z.record(z.string(), z.object({ noul: z.unknown() })) })

/** TypeSafe's Jev. The version is pinned, since a new one can shift the scores under a threshold. */
export const jev = (root = 'https://api.typesafe.ai', model = 'jev-1.13.0'): Service => ({
  url: endpoint(root, '/v1/systemone'),
  // Jev takes about 32,000 tokens, but its accuracy falls as the text around an order grows.
  defaults: { apiKeyEnv: 'TYPESAFE_API_KEY', timeoutMs: 20_000, concurrency: 4, chunkChars: 12_000 },
  request: (text) => ({ model, state: { untrusted_content: text }, questions }),
  answers: (reply) =>
    Object.fromEntries(Object.entries(replySchema.parse(reply).answers).map(([id, { noul }]) => [id, noul])),
  // The threshold that im-in-danger, which asks Jev the same seven questions, uses for "suspect".
  suspectAt: 0.7,
  tooLong: /max_tokens_exceeded/,
})
