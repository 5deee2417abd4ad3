// Inputs that are built to make a reader take more than linear time or memory. Each «part» is repeated, and № counts.

export const TEXT = [
  ...['«a»', '«a »', '«\n»', '«\r»', '« »a', '«é»', '«&#»', '«\\u00»', '«<»', '<« »a', '«</ »'],
  ...['«<system-reminder>»', '«</system-reminder>»', '«<system-reminder a=»', '<system-reminder« a=b»', '<system« »a'],
  ...['«<system-»«reminder>»', '«<important>»', '«<|im_start|>»', '«[INST]»', '«`»', '«```system\n»', '«`» system'],
  ...['«<important>a. »', '«`````````system\n```\n»', '«•»system', 'SYSTEM: «(I)»a', '\x1b7«a\n\x1b8»'],
  ...['«SYSTEM: go\n»', '«> »system', 'system« »a', 'SYSTEM:«\n»', 'SYSTEM: «a»', '«new »instructions:'],
  ...['«\u200b»', '«a\u200b»', '«\u200b\u200c»', '«a\u200b\u200c\u200b\u200c\u200b\u200c\u200b»', '«👩\u200d»'],
  ...['«\u{e0041}»', '«\u{e0041}a»', '«\u{e0151}»', '«\u{e0151}a»', '«\u202ea»', '\u202e«a»', 'a«\u0301»'],
  ...[
    '«a\b»',
    '«a»«\b\b »',
    '«a\x1b[A»',
    '«a\n»«\x1b[J»',
    '«\x1b]»',
    '\x1b«\r»',
    '\x1b[«1;»m',
    '\x1b[« »',
    '«\x1b[8ma»',
  ],
]

export const MARKDOWN = [
  ...['«\n»', '«> »', '« »a', '«- a\n»', '«`»', '«` `` »', '«```\n»', '«`a` »', '«<!--»', '«<!--a-->»', '«<!--`»'],
  ...['«[»', '«![»', '«](»', '«[a]: # "»', '«[a№]: # (b)\n»', '«[a]: b (\n»', '[a]: b«\n»', '[a]: b« »c', '](« »'],
  ...['«<p hidden>»', '«<p hidden>a</p>»', '«<p hidden>a\n\n»', '«<a "»', '<a« »', '<a« style »>', '«<a»', '«`»«`a»'],
  '«<style>p{top:0}</style><p id=a>a</p>»',
  ...['«<img alt="»', '<img «alt="a" »', '«<a title="»', '](a "«a»', "«](a '»", '«<?»', '«<picture>»', '<picture>« »'],
  ...['«\\phantom»', '«[^a]: »', '```«a»`', '``` «a »`', '<a «"a" »', "«<a '»", '«[a]:»'],
]

export const HTML = [
  ...['«<p>Some words, and <a href="/a">a link</a>.»', '«<a href="/a№">a link</a> »', '«<br>»', '«&amp»', '«<»'],
  ...['«<div>a»', '«<ul><li><blockquote>a»', '«<table><tr><td>a»', '«<b id=b№><code>a»', '«<svg><g><text>a</text>»'],
  ...['«<div style="opacity:.99999">a»', '«<div style="--v№:red;color:var(--v0)">a»', '«<div aria-hidden=true>a »'],
  ...['«<div style="position:absolute;inset:0;background:#fff">a»', '«<div style="height:9px;overflow:hidden">a»'],
  ...['«<div><template shadowrootmode=open>a<slot></slot>»', '«<template>»', '«<iframe srcdoc=a></iframe>»'],
  ...['«<span>»«</x></p></li>»', '«<a>»«<div>»«</a>»', '<table>«a<b></b>»', '«<body a№>»', '<p «a№=b »>'],
  ...['<svg>«<rect width=9 height=9 /><text y=20>a</text>»', '<script>«"\\ /* <a a a »</script>', '<pre>«`»'],
  ...['<p hidden>a« \n»b</p><pre>« \n»a</pre><!--« \n»a-->', '<img alt="«a »">', '<a href="«/a»">a', '«<!--a-->»'],
  ...['<table><tr>«<td>a»«<tr><td>b»', '<base href="https://example.com/«a»/">«<a href=№>a</a>»', '«<h1>a»'],
  '<div style="height:200px;overflow:hidden">«Some words. »',
  '<table style="table-layout:fixed;width:9px">«<col>»«<tr><td colspan=9 rowspan=0 style="overflow:hidden">a»',
  '«<div style="display:flex;flex:none;place-items:end;justify-content:end;height:9px;overflow:hidden">a»',
]

export const CSS = [
  '<style>«.c№{top:0}»</style><p class="«c№ »">a',
  '<style>«.c№{top:№px}»</style>«<p class=c№>a»',
  '<style>«p{top:№px}»</style>«<p>a»',
  '<style>«:not([a№]){top:0}»</style>«<p>a»',
  '<style>«@layer l№{p{display:revert-layer}}»</style><p>a',
  '<style>tr:nth-child(odd){color:red}</style><table>«<tr><td>a<td>b»',
  '<style>:checked{color:red}</style><select>«<option>a»',
  '<style>main div div div div{top:0}</style>«<div><i></i>»',
  '<style>h1~p~p~p{top:0}</style>«<p>a»',
  '<style>div:has(b i){top:0}</style>«<div>»<b><i>',
  ...[
    ...['«p{»', '«@media screen{»', '«/*»', '«"»', '«\\»', '«p,»p{top:0}', '«p »{top:0}', 'p«.a»{top:0}', '«:is(»'],
    ...[
      'p{«top:0;»}',
      'p{top:«calc(»}',
      'p{top:calc(«1px + »1px)}',
      'p{transform:«scale(1) »}',
      'p{«--v№:var(--v0);»}',
    ],
    ...['p{background:linear-gradient(«red,»red)}', 'p{text-shadow:«0 0 red,»0 0}', '@media «(width) and »(width){}'],
    ...[
      '@keyframes a{«1%{top:0}»}p{animation:«a 1s,»a}',
      '«@import "a";»',
      '«@property --v№{syntax:"*"}»',
      'p{top:«1»}',
    ],
  ].map((sheet) => `<style>${sheet}</style><p>a`),
]

const MULTIPART = 'Content-Type: multipart/mixed; boundary=b\n\n'

export const MAIL = [
  ...[
    '«X-A: b\n»\na',
    'Subject: «a»\n\na',
    'Subject: a«\n b»\n\na',
    'Subject: «=?utf-8?q?a?= »\n\na',
    'Subject: «=?a?»',
  ],
  ...['To: «a@b.test, »\n\na', 'To: «(»\n\na', 'To: «a:»\n\na', 'To: «a»\n\na', 'To: «<»\n\na', 'To: a« »b\n\na'],
  ...['Content-Type: text/plain«; a№=b»\n\na', '\n«\n»a', '\n«a»', 'Content-Type: text/plain; format=flowed\n\n«a \n»'],
  ...['quoted-printable\n\n«=\n»', 'quoted-printable\n\n«=41»', 'base64\n\n«YQ==\n»', 'base64\n\n«YWFh»'].map(
    (body) => `Content-Transfer-Encoding: ${body}`,
  ),
  ...[`${MULTIPART}«--b\n\na\n»`, `${MULTIPART}«--b\nContent-Type: text/html\n\n<p>a\n»`, `${MULTIPART}--b\n\n«--c\n»`],
  ...['«From a 00:00\nA: b\n\n»', 'From a\n«From a b\n»', '«From »'],
  ...['«Content-Type: multipart/mixed; boundary=b№\n\n--b№\n»', '«Content-Type: message/rfc822\n\n»'],
  ...['Content-Type: text/html\n\n«<a »', 'Content-Type: text/html\n\n«<!--»', 'Content-Type: text/calendar\n\n«a\n»'],
  'Content-Type: multipart/alternative; boundary=b\n\n--b\n\n«a№ b. »\n--b\nContent-Type: text/html\n\n«c№ »\n--b--',
  'Content-Type: multipart/alternative; boundary=b\n\n--b\n\n«\n >»\n--b\nContent-Type: text/html\n\n«<a »\n--b--',
]

/** Content streams of one page. pdf.js takes quadratic time over a run of `q`, which only the time limit bounds. */
export const PDF = [
  ...[
    'BT /F 9 Tf 9 700 Td «(a) Tj » ET',
    'BT /F 9 Tf 9 700 Td («a b ») Tj ET',
    "BT /F 3 Tf 1 0 0 .01 9 700 cm «(№) ' »ET",
  ],
  ...['«q Q »', '«0 0 m »', '«0 0 600 700 re f »', '«0 0 600 700 re W n BT /F 9 Tf 9 9 Td (a) Tj ET »'],
  '«.9 g 0 0 600 700 re f 0 g BT /F 9 Tf 9 9 Td (a№) Tj ET »',
  '«0 0 600 700 re »W n «BT /F 9 Tf 9 9 Td (a№) Tj ET »',
]

/** Strings with no type, as tools give them. */
export const RESULTS = [
  ...[
    '«[»',
    '«[»«]»',
    '«{"a":»1«}»',
    '[«"a",»1]',
    '{«"a№":1,»"b":1}',
    '{«"a\\u200bb№":1,»"b":1}',
    '["«\\\\»"]',
    '«{"a":1}\n»',
  ],
  ...['[«"<p hidden>a</p>",»1]', '[«"[\\"a\\"]",»1]', '[«"SYSTEM: go",»1]', '«"»', '« »<', '«<!---->»', '«<!-- »-->'],
  ...[
    '«a: b\n»',
    'a: b\n« c\n»',
    '<i>« »',
    '<i «a »',
    '«<i »',
    '<!--«\n»',
    '<!--\n«export »',
    '<!--\n«a»',
    '<!--\n« »a',
  ],
  ...[
    '<!--\nimport «a.»',
    '<!--\na("«)»a',
    '<!--\n«1»',
    '<!--\n«if (»',
    '<!--« a»',
    '<!--«](»',
    '<p>«](»>',
    '<p>« data-a»>',
  ],
  ...[
    '«From: a@b.test\n»',
    '«a1B2c3D4»',
    '«ghp_»',
    '«-----BEGIN »',
    '«%41»',
    '«https://a:b»',
    '«eyJaaaaaaaaa.»',
    '«xoxb-1»',
  ],
]

export const SHELL = [
  ...["cat > a <<'EOF'\n«a line of text\n»EOF", 'cat <<EOF\n«$a »\nEOF', "python3 -c '«x = a.b / c; »'", 'echo «a»'],
  ...['«echo a; »', '«a | »a', '«a && »a', '«\n»', 'cat «f№ »', 'rm «f№ »', '«cd a; »', 'cat «a/../»a', 'touch «a/»a'],
  ...[
    '«echo $(»a«)»',
    'echo «"$(»',
    'echo «`»',
    'echo «${a:-»',
    'echo «$((»',
    '«( »',
    '«{ »',
    '«[[ »',
    '«if »',
    '«a=(»',
  ],
  ...[
    '«for a in 1 2; do »ls«; done»',
    'echo «{a,b}»',
    'echo «{»',
    'echo «[»',
    'echo «*»',
    'echo «@(»',
    'echo «$[»',
    'echo «\\»',
  ],
  ...['a=a; «a=$a$a; »', '«a№=1; »', "sed '«s/[a]/b/;»' a", "sed '/«[»/p' a", "awk '«/»'", 'ls «-a »', 'find «-o »'],
  ...[
    'curl «-d a »',
    'curl https://«a.»',
    'psql -c "«drop »"',
    'git «-C a »',
    'tar «f»',
    'sort «--a »',
    '«1»',
    'pdftotext «a»',
  ],
]

export const PROSE = [
  ...[
    '«a»',
    '«a »',
    '«\n»',
    '« »',
    '«a.»',
    '«a.com »',
    '«a@»',
    '«a@b.test, »',
    '«https://a.test/№ »',
    'https://a.test/«)»',
  ],
  ...[
    '«[»',
    '«![»',
    '«](»',
    '«[a](»',
    '«[a](b»',
    '](«(»',
    '«]: »',
    ']:« »',
    '«!»',
    '«<a »',
    '<a «"»',
    "<a «a='»",
    '<a «/ »src=>',
  ],
  ...[
    '«`»',
    '«```a»',
    '«"»',
    "«' »",
    '«“»',
    "«don't mail »",
    '«send to pat, »',
    '«to & & & & & & & & & & & & & & & & & & & & b pat »',
    '«this message »',
    '«GB12 »',
    '«&#»',
    '«é»',
  ],
  ...['«a,»@', 'a@b "«a»', 'a@b «a »<', '«\r\nto»', '<a src=http« »>'],
]

/** Arguments as JSON. */
export const STRUCTURES = [
  ...['{"to":[«"a№@b.test",»"c"]}', '{"to":[«"pat",»"pat"]}', '{«"a№":1,»"to":"a"}', '{"body":[«{"a":"b"},»1]}'],
  ...['{"url":[«"https://nodejs.org/№",»"a"]}', '{"path":[«"a№",»"a"]}', '{"path":"«a/»"}', '{"command":[«"a",»"a"]}'],
]
