import { type Fields, fieldsOf, isFields } from '../wire/json.ts'

const BRANCHES = ['allOf', 'anyOf', 'oneOf', 'if', 'then', 'else', 'not']
/** These say that a string is a value for a program, not words for a reader. */
const VALUE_KEYWORDS = ['enum', 'const', 'pattern', 'format', 'contentEncoding', 'contentMediaType']
/** These can rule out a field that the schema does not name. */
const CLOSING_KEYWORDS = ['additionalProperties', 'unevaluatedProperties', 'patternProperties', 'propertyNames']
/** Stands for a schema that we cannot follow. No changed string fits it. */
const UNKNOWN: Fields = { enum: [] }

function resolve(root: unknown, reference: unknown): unknown {
  if (typeof reference !== 'string' || !/^#(\/|$)/.test(reference)) return UNKNOWN
  const steps = reference.split('/').slice(1)
  const keys = steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'))
  return keys.reduce((node, key) => (node as Fields | undefined)?.[key], root) ?? UNKNOWN
}

/**
 * One place in a value, with every subschema that may apply there. It takes all branches to hold at once, so a string
 * that it lets in is valid whichever of them did.
 */
export class Place {
  readonly #root: unknown
  readonly #schemas: Fields[]

  constructor(root: unknown, schemas: unknown[] = [root]) {
    this.#root = root
    // A Set visits what is added to it while it is walked, and each member once, so cycles end.
    const found = new Set(schemas.filter(isFields))
    for (const schema of found) {
      const references = [schema.$ref, schema.$dynamicRef].filter(Boolean).map((target) => resolve(root, target))
      const dependent = Object.values({ ...fieldsOf(schema.dependencies), ...fieldsOf(schema.dependentSchemas) })
      const branches = BRANCHES.flatMap((keyword) => schema[keyword])
      for (const inner of [...references, ...dependent, ...branches].filter(isFields)) found.add(inner)
    }
    this.#schemas = [...found]
  }

  child(key: string | number): Place {
    if (this.#schemas.length === 0) return this
    const inner = this.#schemas.flatMap((schema) => {
      if ('enum' in schema || 'const' in schema) return UNKNOWN
      if (typeof key === 'string') {
        const named = fieldsOf(schema.properties)[key] ?? schema.additionalProperties ?? schema.unevaluatedProperties
        return [named, ...Object.values(fieldsOf(schema.patternProperties))]
      }
      const tuple = [schema.prefixItems, schema.items].find(Array.isArray)
      const others = [schema.items, schema.additionalItems, schema.unevaluatedItems].find(isFields)
      return [tuple?.[key] ?? others, schema.contains]
    })
    return new Place(this.#root, inner)
  }

  /** Whether the object here may gain a field of any name. */
  get takesNewField(): boolean {
    const isOpen = (rule: unknown) => rule === undefined || (rule !== false && Object.keys(fieldsOf(rule)).length === 0)
    return this.#schemas.every(
      (schema) =>
        CLOSING_KEYWORDS.every((keyword) => isOpen(schema[keyword])) &&
        !('enum' in schema || 'const' in schema || 'maxProperties' in schema),
    )
  }

  get takesFreeText(): boolean {
    return !this.#schemas.some((schema) => VALUE_KEYWORDS.some((keyword) => keyword in schema))
  }

  /** `text` as it may stand here in place of the server's own string, or nothing if it cannot. */
  fit(text: string): string | undefined {
    const limits = (keyword: string) =>
      this.#schemas.map((schema) => schema[keyword]).filter(Number.isInteger) as number[]
    const [least, most] = [Math.max(0, ...limits('minLength')), Math.min(...limits('maxLength'))]
    // JSON Schema counts code points.
    const length = least === 0 && text.length <= most ? text.length : [...text].length
    const padded = text + ' '.repeat(Math.max(0, least - length))
    const broken = ({ pattern, ...schema }: Fields) =>
      'enum' in schema || 'const' in schema || (typeof pattern === 'string' && !new RegExp(pattern, 'u').test(padded))
    return length > most || this.#schemas.some(broken) ? undefined : padded
  }
}
