// A study cannot override this file, since typst code can read files and fetch packages.
#let doc = json("document.json")
#let bare(spans) = spans.map(span => span.text).sum(default: "")
#let inline(spans) = for span in spans {
  let body = if span.code { raw(span.text) } else { span.text }
  if span.emphasis { body = emph(body) }
  if span.strong { body = strong(body) }
  if span.link != "" { link(span.link, body) } else { body }
}
#let lines(cell) = cell.map(inline).join(linebreak())
#let caption(item) = text(9.5pt, {
  if item.label != "" { if item.label_above { strong(item.label); linebreak() } else { strong(item.label + ". ") } }
  inline(item.caption)
})

#set document(date: none, title: if doc.title != none { bare(doc.title) }, author: doc.authors.map(bare))
#set page(paper: "a4", margin: 2cm, numbering: "1")
#set text(10.5pt, font: ("Libertinus Serif", "DejaVu Sans"), lang: "en", hyphenate: false)
#set par(leading: 0.55em, spacing: 0.9em)
#show heading: set block(above: 1.3em, below: 0.7em)
#show heading.where(level: 1): set text(13pt)
#show heading.where(level: 2): set text(11pt)

#let part-table(part) = {
  set text(8.5pt, number-width: "tabular")
  set par(leading: 0.4em)
  let groups = part.groups.map(group => table.cell(
    colspan: group.span, align: center + bottom,
    if group.title != none { block(width: 100%, inset: (bottom: 3pt), stroke: (bottom: 0.4pt), strong(inline(group.title))) },
  ))
  // A label spans the row that continues its own, so that no page ends between a coefficient and its error.
  let joins(place) = place < part.rows.len() and part.rows.at(place).shares_label
  let row-cells((place, row)) = if row.banner {
    (table.cell(colspan: part.columns.len(), inset: (top: 7pt), strong(emph(lines(row.cells.first())))),)
  } else {
    let label = lines(row.cells.first())
    let cells = (pad(left: row.depth * 1em, if row.strong { strong(label) } else { label }), ..row.cells.slice(1).map(lines))
    if joins(place + 1) { cells.at(0) = table.cell(rowspan: 2, cells.first()) }
    if joins(place) { cells = cells.slice(1) }
    if row.ruled { (table.hline(stroke: 0.4pt),) }
    if row.continues { cells.map(cell => table.cell(inset: (top: 0pt), cell)) } else { cells }
  }
  set table.cell(breakable: false)
  table(
    columns: part.columns.map(column => column.share * 100%),
    align: part.columns.map(column => if column.centred { center } else if column.numeric { right } else { left }),
    stroke: none, inset: (x: 3pt, y: 3pt),
    table.header(
      table.hline(stroke: 0.8pt), ..groups,
      ..part.columns.map(column => table.cell(align: bottom, strong(lines(column.lines)))), table.hline(stroke: 0.4pt),
    ),
    ..part.rows.enumerate().map(row-cells).flatten(), table.hline(stroke: 0.8pt),
  )
}

#if doc.title != none { block(text(18pt, strong(inline(doc.title)))) }
#if doc.authors.len() > 0 { par(emph(doc.authors.map(inline).join(", "))) }

#for item in doc.blocks {
  if item.kind == "heading" and item.opens_supplement {
    pagebreak(weak: true)
    heading(level: 1, text(18pt, inline(item.text)))
  } else if item.kind == "heading" {
    heading(level: item.level, inline(item.text))
  } else if item.kind == "paragraph" and item.role == "warning" {
    block(stroke: (left: 2pt + rgb("#c85200")), inset: (left: 8pt, y: 3pt), inline(item.text))
  } else if item.kind == "paragraph" {
    pad(x: if item.role == "quote" { 2em } else { 0em }, par(inline(item.text)))
  } else if item.kind == "bullets" {
    for entry in item.entries {
      let mark = if entry.number == none { "•" } else { str(entry.number) + "." }
      block(spacing: 0.7em, grid(columns: (entry.depth * 1.5em + 0.5em, 1.5em, 1fr), [], mark, inline(entry.text)))
    }
  } else if item.kind == "code" {
    block(width: 100%, fill: luma(246), inset: 7pt, text(8pt, font: "DejaVu Sans Mono", lines(item.lines)))
  } else if item.kind == "figure" {
    block(breakable: false, above: 1.4em, below: 1.4em, {
      align(center, image(item.source, width: item.width * 1in, alt: bare(item.alt)))
      caption(item)
    })
  } else {
    block(breakable: item.parts.len() > 1 or not item.parts.first().whole, above: 1.4em, below: 1.4em, {
      block(sticky: true, below: 0.6em, caption(item))
      for part in item.parts { block(breakable: not part.whole, below: 0.6em, part-table(part)) }
      if item.notes != none { text(8pt, par(inline(item.notes))) }
    })
  }
}
