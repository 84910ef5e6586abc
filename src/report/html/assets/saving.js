// Takes things off the page: a figure as a picture, a chart's data as CSV, and commands as text.

function download(title, extension, href) {
  const name = title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-').replace(/^-|-$/g, '');
  Object.assign(element('a'), {href, download: `${name || 'chart'}.${extension}`}).click();
}

/** The canvas on white, under its title, as a data URL. */
function pictureOf(canvas, title) {
  const [margin, heading] = [12, 26].map((length) => length * devicePixelRatio);
  const picture = element('canvas');
  picture.width = canvas.width + 2 * margin;
  picture.height = canvas.height + 2 * margin + heading;
  const pen = picture.getContext('2d');
  pen.fillStyle = '#fff';
  pen.fillRect(0, 0, picture.width, picture.height);
  Object.assign(pen, {font: `600 ${14 * devicePixelRatio}px ${FONT_FAMILY}`, fillStyle: INK});
  pen.fillText(title, margin, margin + heading / 2, canvas.width);
  pen.drawImage(canvas, margin, margin + heading);
  return picture.toDataURL();
}

/** As in weft's own tables, a quote goes before text that a spreadsheet would run as a formula. */
function csvCell(value) {
  if (typeof value !== 'string') return value ?? '';
  const text = /^[=+\-@\t\r]/.test(value) ? `'${value}` : value;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** A line for each point of each curve, without the columns that would be empty. */
function chartCsv(spec) {
  const titled = ({label, unit}) => unit ? `${label} (${unit})` : label;
  const onX = (value) => Number(unskipped(value, spec.x.skips).toPrecision(9));
  const span = (end) => titled({...spec.x, label: end});
  const range = [['Low', (curve, i) => curve.low[i]], ['High', (curve, i) => curve.high[i]]];
  const y = [titled(spec.y), (curve, i) => curve.y[i]];
  const bars = [['Name', (_, i) => spec.categories[i]], y, ...range];
  const timeline = [
    ['Name', (curve, i) => spec.categories[curve.y[i]]],
    [span('From'), (curve, i) => onX(curve.low[i])],
    [span('To'), (curve, i) => onX(curve.high[i])],
  ];
  const points = [[titled(spec.x), (curve, i) => onX(curve.x[i])], y, ...range];
  const columns = [
    ['Curve', (curve) => curve.name || null],
    ...({bars, stackedBars: bars, timeline}[spec.kind] ?? points),
    ['Note', (curve, i) => curve.notes[i]],
  ];
  const rows = spec.curves.flatMap(
      (curve) => curve.y.map((_, i) => columns.map(([, read]) => read(curve, i) ?? null)));
  const filled = columns.map((_, column) => rows.some((row) => row[column] !== null));
  return [columns.map(([title]) => title), ...rows]
      .map((row) => row.filter((_, column) => filled[column]).map(csvCell).join(',') + '\n')
      .join('');
}

function addTool(figure, label, title, onclick) {
  figure.querySelector('.tools').append(Object.assign(element('button', label), {title, onclick}));
}

/** `title` is asked when the picture is taken. */
function addPictureTool(figure, title) {
  addTool(figure, 'PNG', 'Save as a picture',
          () => download(title(), 'png', pictureOf(figure.querySelector('canvas'), title())));
}

function addChartTools(figure, spec) {
  const title = figure.querySelector('canvas').getAttribute('aria-label');
  addPictureTool(figure, () => title);
  // The byte order mark has spreadsheets read it as UTF-8.
  const csv = () => 'data:text/csv;charset=utf-8,' + encodeURIComponent('\ufeff' + chartCsv(spec));
  addTool(figure, 'CSV', 'Save the data', () => download(title, 'csv', csv()));
}

function addCopyTool(figure) {
  const code = figure.querySelector('pre');
  addTool(figure, 'Copy', 'Copy to the clipboard', async ({target: button}) => {
    try {
      await navigator.clipboard.writeText(code.textContent.trimEnd());
      button.textContent = 'Copied';
    } catch {
      // A page that is served without HTTPS has no clipboard.
      getSelection().selectAllChildren(code);
      button.textContent = document.execCommand('copy') ? 'Copied' : 'Selected';
    }
    setTimeout(() => button.textContent = 'Copy', 2000);
  });
}
