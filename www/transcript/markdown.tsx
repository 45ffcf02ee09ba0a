/** Markdown as nodes, made from marked's tokens. No HTML is ever made from log text, so there is none to sanitise. */

import { Lexer, type MarkedToken, type Token } from 'marked'
import type { ComponentChildren } from 'preact'
import { useMemo } from 'preact/hooks'

/** Some inputs take the lexer far more than linear time. */
const MOST_CHARS = 50_000
const MOST_DEPTH = 24

export function Markdown({ text }: { text: string }) {
  return useMemo(() => {
    const tokens = lex(text)
    return <div class="markdown">{tokens ? nodes(tokens, 0) : <p>{text}</p>}</div>
  }, [text])
}

function lex(text: string): Token[] | null {
  try {
    return text.length > MOST_CHARS ? null : Lexer.lex(text)
  } catch {
    // Thousands of nested quotes overflow its stack. The text is then shown as it is.
    return null
  }
}

function nodes(tokens: Token[], depth: number): ComponentChildren {
  return tokens.map((token) => (depth > MOST_DEPTH ? token.raw : node(token as MarkedToken, depth)))
}

function node(token: MarkedToken, depth: number): ComponentChildren {
  const inner = ({ tokens }: { tokens: Token[] }) => nodes(tokens, depth + 1)
  switch (token.type) {
    case 'space':
      return null
    case 'paragraph':
      return <p>{inner(token)}</p>
    case 'heading':
      // Real headings would pass for the page's own in its outline.
      return <p class={token.depth <= 2 ? 'title large' : 'title'}>{inner(token)}</p>
    case 'blockquote':
      return <blockquote>{inner(token)}</blockquote>
    case 'code':
      return <pre>{token.text}</pre>
    case 'hr':
      return <hr />
    case 'br':
      return <br />
    case 'list': {
      const items = token.items.map((item, index) => <li key={index}>{inner(item)}</li>)
      return token.ordered ? <ol start={token.start || 1}>{items}</ol> : <ul>{items}</ul>
    }
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ '
    case 'table':
      return (
        <table>
          <tbody>
            {[token.header, ...token.rows].map((cells, row) => (
              <tr key={row}>
                {cells.map((cell, index) =>
                  row ? <td key={index}>{inner(cell)}</td> : <th key={index}>{inner(cell)}</th>,
                )}
              </tr>
            ))}
          </tbody>
        </table>
      )
    case 'strong':
      return <strong>{inner(token)}</strong>
    case 'em':
      return <em>{inner(token)}</em>
    case 'del':
      return <del>{inner(token)}</del>
    case 'codespan':
      return <code>{token.text}</code>
    case 'escape':
      return token.text
    case 'text':
      return token.tokens ? nodes(token.tokens, depth + 1) : token.raw
    case 'link':
      if (!/^https?:\/\//i.test(token.href)) return token.raw
      return (
        <a href={token.href} title={token.href} target="_blank" rel="noopener noreferrer">
          {inner(token)}
        </a>
      )
    case 'html':
      return token.block ? <p>{token.raw.trim()}</p> : token.raw
    default:
      // Images among them: they are shown as they were written, and never fetched.
      return token.raw
  }
}
