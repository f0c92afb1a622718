#let report = json("data.json")
#let accent = rgb("#0b7285")
#let quiet = text.with(size: 7.5pt, fill: luma(80))
#let ruled = table.with(stroke: (x: none, y: 0.3pt + luma(205)), inset: (left: 3pt, right: 7pt, y: 3.2pt))
#let titled(columns, titles, rows) = ruled(columns: columns, table.header(..titles.map(strong)), ..rows.flatten())

#set document(title: report.title)
#set text(font: ("Noto Sans", "Segoe UI", "Helvetica Neue", "DejaVu Sans", "Libertinus Serif"), size: 9pt)
#set par(spacing: 0.9em)
#set page(
  margin: (x: 18mm, top: 14mm, bottom: 19mm),
  // A page that comes loose must still say whose it is.
  footer: context quiet(grid(
    columns: (1fr, auto),
    gutter: 6pt,
    [#if report.whose != "" [#report.whose \ ] Echoslide. #report.notice],
    [Page #counter(page).display("1 of 1", both: true)],
  )),
)
#show regex("\\d+\\.\\d+ \\(\\d+\\)"): box  // a size stays with its number
#show heading: set text(fill: accent, size: 10pt)
#show heading: set block(above: 1.1em, below: 0.55em)

#let title = text(size: 15pt, weight: "bold", fill: accent, report.title)
#let draft = if not report.signed [\ #text(weight: "bold", fill: rgb("#b3400b"))[Draft: not signed]]
#if report.clinic.len() > 0 {
  grid(
    columns: (1fr, auto),
    gutter: 12pt,
    [#text(size: 12pt, weight: "bold", report.clinic.first()) \ #report.clinic.slice(1).join(linebreak())],
    align(right)[#title #draft],
  )
} else [#title #draft]
#line(length: 100%, stroke: 0.8pt + accent)

#if report.patient.len() > 0 {
  grid(
    columns: if report.patient.len() > 6 { (1fr,) * 4 } else { (auto,) * report.patient.len() },
    column-gutter: 16pt,
    row-gutter: 8pt,
    ..report.patient.pairs().map(((label, value)) => [#quiet(label) \ #strong(value)]),
  )
} else { quiet(report.unnamed) }

#block(width: 100%, inset: 8pt, radius: 3pt, fill: rgb("#edf4f6"))[
  #quiet[Impression] \
  #text(size: 12pt, weight: "bold", report.impression)

  #report.reasons.join(" ")
]

= Findings
#if report.sides.len() > 0 { titled((27%, 1fr, 1fr), report.sides.first(), report.sides.slice(1)) }
#if report.rows.len() > 0 { block(above: 0pt, ruled(columns: (27%, 1fr), ..report.rows.pairs().flatten())) }

#if report.change_title != "" [
  = #report.change_title
  #if report.change.len() > 0 {
    titled((27%, 1fr, auto, auto, auto), ("", "", "Before", "Now", "Change"), report.change)
  }
  #report.change_remarks.join(" ")
]

#if report.note.len() > 0 [
  = Note
  #report.note.join(linebreak())
]

#block(above: 1.2em, strong(report.signature))

#let picture(number) = if number != none {
  let own = report.pictures.at(number)
  block(breakable: false, stack(
    spacing: 4pt,
    block(fill: if report.ultrasound { black }, image("picture" + str(number) + ".svg", width: 100%, height: if report.pictures.len() == 1 { 76mm } else { 62mm }, fit: "contain")),
    strong(own.caption),
    quiet(own.notes.join(" ", default: "")),
  ))
}
= Pictures
#if report.pictures.len() == 1 {
  grid(columns: (3fr, 2fr), gutter: 8pt, picture(0), quiet(report.legend))
} else {
  grid(columns: (1fr, 1fr), gutter: 8pt, ..report.places.map(picture))
  quiet(report.legend)
}

#if report.closeups > 0 [
  = Accepted mitoses, 28 µm wide
  #grid(columns: (1fr,) * 10, gutter: 2pt, ..range(report.closeups).map(n => image("closeup" + str(n) + ".svg", width: 100%)))
]

#quiet[
  *Limits.* #report.limits.join(" ")
  Models: #report.versions.pairs().map(pair => pair.join(" ")).join(", ", default: "none").
]
