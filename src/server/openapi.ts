import * as z from 'zod/mini'
import { packageVersion } from '../install.ts'
import { HTTP_METHODS, type Method } from './methods.ts'
import { failure } from './results.ts'

const FAILURES = {
  400: 'The request is not valid.',
  401: 'The key is missing or wrong.',
  413: 'The request is too large.',
  503: 'The server is full or stopping, or its config or store cannot be used. Try again, or try another server.',
  default: 'Any other failure.',
}

/** A request as it is written, before defaults. A reply stays open to fields that a later version adds. */
function jsonOf(schema: z.ZodMiniType) {
  const { $schema: _, ...described } = z.toJSONSchema(schema, { io: 'input' })
  return { 'application/json': { schema: described } }
}

const operationOf = (operationId: string, { summary, params, result }: Method) => ({
  post: {
    operationId,
    summary,
    requestBody: { required: true, content: jsonOf(params) },
    responses: {
      200: { description: 'The result.', content: jsonOf(result) },
      ...Object.fromEntries(
        Object.keys(FAILURES).map((status) => [status, { $ref: `#/components/responses/${status}` }]),
      ),
    },
  },
})

/** The HTTP agent API, described from the same table that serves it. */
export const openApi = () => ({
  openapi: '3.1.0',
  info: {
    title: 'Glovebox agent API',
    version: packageVersion(),
    description: 'On any status but 200, or no answer, do not run the call and do not show the model its result.',
  },
  security: [{ key: [] }],
  paths: Object.fromEntries(HTTP_METHODS.map(([name, method]) => [`/v1/${name}`, operationOf(name, method)])),
  components: {
    securitySchemes: { key: { type: 'http', scheme: 'bearer' } },
    responses: Object.fromEntries(
      Object.entries(FAILURES).map(([status, description]) => [status, { description, content: jsonOf(failure) }]),
    ),
  },
})
