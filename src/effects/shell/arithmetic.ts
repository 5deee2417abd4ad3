import type { ArithmeticExpression, WordPart } from 'unbash'
import { NUMBER } from './marks.ts'
import type { Shell } from './shell.ts'
import { isName, lookUp } from './variables.ts'

const NUMERAL = new RegExp(`^\\s*-?(?:[\\d${NUMBER}]*|0x[\\da-f]+)$`, 'i')
const ASSIGNS = /^(?:[-+*/%&|^]?=|<<=|>>=|\+\+|--)$/

/** Bash evaluates a variable's text as arithmetic in turn, and `a[$(…)]` there runs a command. Only numbers are safe. */
export function checkNumber(value: string, shell: Shell): void {
  const text = isName(value) ? lookUp(value, shell.state, shell.findings) : value
  if (NUMERAL.test(text.trim())) return
  shell.findings.unproven('arithmetic on text')
  if (text.includes('[')) shell.subshell(() => shell.evaluate(`: "${text}"`))
}

export function checkArithmetic(root: ArithmeticExpression | undefined, shell: Shell, expand: Expand): void {
  const pending = root ? [root] : []
  const assigned: string[] = []
  for (let node = pending.pop(); node; node = pending.pop()) {
    shell.findings.spend(1)
    switch (node.type) {
      case 'ArithmeticBinary':
        if (ASSIGNS.test(node.operator)) assigned.push(node.left.type === 'ArithmeticWord' ? node.left.value : '')
        if (node.operator !== '=' || node.left.type !== 'ArithmeticWord' || node.left.parts) pending.push(node.left)
        pending.push(node.right)
        break
      case 'ArithmeticUnary':
        if (ASSIGNS.test(node.operator)) assigned.push(node.operand.type === 'ArithmeticWord' ? node.operand.value : '')
        pending.push(node.operand)
        break
      case 'ArithmeticTernary':
        pending.push(node.test, node.consequent, node.alternate)
        break
      case 'ArithmeticGroup':
        pending.push(node.expression)
        break
      case 'ArithmeticCommandExpansion':
        shell.findings.spend(node.text.length / 64)
        checkNumber(shell.substitute(node.script), shell)
        break
      case 'ArithmeticWord':
        checkNumber(node.parts ? expand(node.parts) : node.value.replace(/^\$(?=[A-Za-z_])/, ''), shell)
    }
  }
  for (const name of assigned) {
    // The assignment may sit in a branch that is not taken, which leaves the old text in place.
    const before = shell.state.variables.get(name)
    if (before !== undefined) checkNumber(before, shell)
    shell.assign(name, NUMBER)
  }
}

type Expand = (parts: readonly WordPart[]) => string
