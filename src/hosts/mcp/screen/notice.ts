import { type Fields, fieldsOf, isFields } from '../wire/json.ts'
import { Place } from './output-schema.ts'

const FIELD = 'gloveboxNotice'

/**
 * A workspace file is never rewritten, so the guard's label goes beside it: in a block, and, since some hosts show the
 * model `structuredContent` alone, in a field there if the schema has room for one.
 */
export function withNotice<Body extends Fields>(body: Body, notice: string, outputSchema: unknown): Body {
  const result = { ...fieldsOf(body.result) }
  const { content, structuredContent } = result
  if (!isFields(body.result)) return body
  if (Array.isArray(content)) result.content = [...content, { type: 'text', text: notice }]
  if (isFields(structuredContent) && new Place(outputSchema).takesNewField) {
    result.structuredContent = { ...structuredContent, [FIELD]: notice }
  }
  return { ...body, result }
}
