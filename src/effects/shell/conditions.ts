import type { TestExpression } from 'unbash'
import { checkNumber } from './arithmetic.ts'
import { expandText } from './expand.ts'
import type { Shell } from './shell.ts'
import { isName } from './variables.ts'

const COMPARES_NUMBERS = /^-(?:eq|ne|lt|le|gt|ge)$/

/** Follows `[[ … ]]`, which evaluates the operands of `-eq` and `-v` as arithmetic. */
export function checkTest(node: TestExpression, shell: Shell): void {
  if (node.type === 'TestLogical') for (const operand of node.operands) checkTest(operand, shell)
  else if (node.type === 'TestNot') checkTest(node.operand, shell)
  else if (node.type === 'TestGroup') checkTest(node.expression, shell)
  else if (node.type === 'TestUnary') {
    const operand = expandText(node.operand, shell)
    if (node.operator === '-v' && !isName(operand)) checkNumber(operand, shell)
  } else {
    const operands = [node.left, node.right].map((word) => expandText(word, shell))
    if (COMPARES_NUMBERS.test(node.operator)) for (const operand of operands) checkNumber(operand, shell)
  }
}
