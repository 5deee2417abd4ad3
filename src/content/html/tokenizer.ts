import { Tokenizer } from 'parse5'

/** Up to the next character that any of these states treats specially. The input stream rewrites a carriage return. */
const PLAIN_RUN = /[^<&"\0\r]+/y

/**
 * parse5 steps through its input a character at a time, and makes a token of each word and each space. Once a word has
 * begun, the tree comes out the same if the whole run of text is one token, which takes far less time.
 */
export class RunTokenizer extends Tokenizer {
  protected override _stateData(code: number): void {
    super._stateData(code)
    this.#takeRun(code)
  }

  protected override _stateRawtext(code: number): void {
    super._stateRawtext(code)
    this.#takeRun(code)
  }

  protected override _stateScriptData(code: number): void {
    super._stateScriptData(code)
    this.#takeRun(code)
  }

  protected override _stateAttributeValueDoubleQuoted(code: number): void {
    super._stateAttributeValueDoubleQuoted(code)
    this.#takeRun(code)
  }

  /** `code` has just been taken. White space, `"`, `&` and `<` begin no word. */
  #takeRun(code: number): void {
    if (code <= 0x22 || code === 0x26 || code === 0x3c) return
    const { preprocessor } = this
    PLAIN_RUN.lastIndex = preprocessor.pos + 1
    const run = PLAIN_RUN.exec(preprocessor.html)?.[0]
    if (!run) return
    preprocessor.pos += run.length
    this._extendRunWith(run, 0)
  }
}
