#let report = json("data.json")
#let accent = rgb("#0b7285")
#let quiet = text.with(size: 8pt, fill: luma(80))
#let rows(pairs) = table(
  columns: (34%, 1fr),
  stroke: (x: none, y: 0.3pt + luma(205)),
  inset: (x: 3pt, y: 3.5pt),
  ..pairs.pairs().flatten(),
)

#set document(title: report.title)
#set text(font: ("Noto Sans", "Segoe UI", "Helvetica Neue", "DejaVu Sans", "Libertinus Serif"), size: 9pt)
#set page(margin: (x: 18mm, y: 16mm), footer: context quiet[
  Echoslide. #report.notice #h(1fr) Page #counter(page).display("1 of 1", both: true)
])
#show heading: set text(fill: accent, size: 10.5pt)

#text(size: 17pt, weight: "bold", fill: accent, report.title) #h(1fr) #quiet(report.made)

#if report.identifiers.len() > 0 { rows(report.identifiers) } else { quiet(report.unnamed) }

#block(width: 100%, inset: 8pt, radius: 3pt, fill: rgb("#edf4f6"))[
  #text(size: 12.5pt, weight: "bold", report.headline)

  #report.reasons.join(" ")

  #strong(report.review)
]

#let alone = report.pictures.len() == 1
#grid(
  columns: if alone { 1fr } else { (1fr, 1fr) },
  gutter: 6pt,
  align: center,
  ..report.pictures.enumerate().map(((number, title)) => stack(
    spacing: 3pt,
    image("picture" + str(number) + ".svg", width: 100%, height: if alone { if report.measurements.len() > 12 { 58mm } else { 88mm } } else { 58mm }, fit: "contain"),
    quiet(title),
  )),
)
#quiet(report.legend)

#if report.closeups > 0 [
  = Accepted mitoses, 28 µm wide
  #grid(columns: (1fr,) * 10, gutter: 2pt, ..range(report.closeups).map(n => image("closeup" + str(n) + ".svg", width: 100%)))
]

= Measurements
#rows(report.measurements)

#if report.note != "" [
  = Note
  #report.note
]

= Limits
#list(..report.limits)

#quiet[Models: #report.versions.pairs().map(pair => pair.join(" ")).join(", ", default: "none").]
