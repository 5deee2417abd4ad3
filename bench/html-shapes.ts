const times = (count: number, make: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => make(at)).join('')

/** Pages that are built to make a parser, a cascade or a writer take more than linear time, given a size. */
export const SHAPES: Record<string, (n: number) => string> = {
  paragraphs: (n) => '<p>Some words, and <a href="/a">a link</a>.'.repeat(n),
  'one paragraph of links': (n) => '<a href="/a">a link</a> '.repeat(n),
  'nested blocks': (n) => '<div>a'.repeat(n),
  'nested lists and quotes': (n) => '<ul><li><blockquote>a'.repeat(n),
  'nested tables': (n) => '<table><tr><td>a'.repeat(n),
  'nested formatting': (n) => times(n, (at) => `<b id=b${at}><code>a`),
  'nested tints': (n) => '<div style="opacity:.99999">a'.repeat(n),
  'nested variables': (n) => times(n, (at) => `<div style="--v${at}:red;color:var(--v0)">a`),
  'nested covers': (n) => '<div style="position:absolute;inset:0;background:#fff">a'.repeat(n),
  'nested shadow trees': (n) => '<div><template shadowrootmode=open>a<slot></slot>'.repeat(n),
  'nested drawings': (n) => '<svg><g><text>a</text>'.repeat(n),
  'nested aria-hidden': (n) => '<div aria-hidden=true>a '.repeat(n),
  'stray end tags': (n) => '<span>'.repeat(n) + '</x></p></li>'.repeat(n),
  'misnested formatting': (n) => `${'<a>'.repeat(n)}${'<div>'.repeat(n)}${'</a>'.repeat(n)}`,
  'foster parenting': (n) => `<table>${'a<b></b>'.repeat(n)}`,
  'repeated body tags': (n) => times(n, (at) => `<body a${at}>`),
  attributes: (n) => `<p ${times(n, (at) => `a${at}=b `)}>`,
  classes: (n) => `<style>${times(n, (at) => `.c${at}{top:0}`)}</style><p class="${times(n, (at) => `c${at} `)}">a`,
  'table rows': (n) => `<style>tr:nth-child(odd){color:red}</style><table>${'<tr><td>a<td>b'.repeat(n)}`,
  options: (n) => `<style>:checked{color:red}</style><select>${'<option>a'.repeat(n)}`,
  'a rule for each element': (n) =>
    `<style>${times(n, (at) => `.c${at}{top:${at}px}`)}</style>${times(n, (at) => `<p class=c${at}>a`)}`,
  'one selector repeated': (n) => `<style>${times(n, (at) => `p{top:${at}px}`)}</style>${'<p>a'.repeat(n)}`,
  'descendant chains': (n) => `<style>main div div div div{top:0}</style>${'<div><i></i>'.repeat(n)}`,
  'sibling chains': (n) => `<style>h1~p~p~p{top:0}</style>${'<p>a'.repeat(n)}`,
  ':has': (n) => `<style>div:has(b i){top:0}</style>${'<div>'.repeat(n)}<b><i>`,
  'rules that cannot be indexed': (n) =>
    `<style>${times(n, (at) => `:not([a${at}]){top:0}`)}</style>${'<p>a'.repeat(n)}`,
  layers: (n) => `<style>${times(n, (at) => `@layer l${at}{p{display:revert-layer}}`)}</style><p>a`,
  shapes: (n) => `<svg>${'<rect width=9 height=9 /><text y=20>a</text>'.repeat(n)}`,
  'open quotes and tags in a script': (n) => `<script>${'"\\ /* <a a a '.repeat(n)}</script>`,
  'white space': (n) =>
    `<p hidden>a${' \n'.repeat(20 * n)}b</p><pre>${' \n'.repeat(20 * n)}a</pre><!--${' \n'.repeat(20 * n)}a-->`,
}
