import { isRecord } from '../../json.ts'

/** One argument of a tool, as a label names it, with its JSON Schema. */
export interface Parameter {
  name: string
  schema: Record<string, unknown>
}

/** Deeper fields take the role of the argument that holds them. */
const DEEPEST = 4

/** A schema, its alternatives and its list's elements: all the shapes that one argument can take. */
function shapesOf(schema: unknown, depth = 0): Record<string, unknown>[] {
  if (!isRecord(schema) || depth > DEEPEST) return []
  const inner = [schema.anyOf, schema.oneOf, schema.allOf, schema.items].flat()
  return [schema, ...inner.flatMap((shape) => shapesOf(shape, depth + 1))]
}

/** The arguments in a tool's `inputSchema`. An object with fields of its own is listed as those: `attendees.email`. */
export function parametersOf(schema: unknown, above: string[] = []): Parameter[] {
  const shapes = shapesOf(schema)
  const fields = new Map(shapes.flatMap(({ properties }) => (isRecord(properties) ? Object.entries(properties) : [])))
  if (fields.size > 0 && above.length < DEEPEST) {
    return [...fields].flatMap(([name, field]) => parametersOf(field, [...above, name]))
  }
  const plain = shapes.filter(({ type }) => type !== 'null' && type !== 'array')
  return above.length === 0 ? [] : [{ name: above.join('.'), schema: Object.assign({}, ...plain) }]
}
