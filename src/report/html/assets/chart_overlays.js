// What the charts draw beyond Chart.js's own: marks, whiskers and the values of bars.

const INK = '#1b2430';
const FAINT = '#5a6675';
const FONT_FAMILY = getComputedStyle(document.body).fontFamily;
const SMALL_FONT = `11px ${FONT_FAMILY}`;
const LABELLED_MARKS = 3;
const MARK_LINE_HEIGHT = 14;

function strokeLine(pen, x0, y0, x1, y1) {
  pen.beginPath();
  pen.moveTo(x0, y0);
  pen.lineTo(x1, y1);
  pen.stroke();
}

/** Text with a pale rim, which stays legible over lines. */
function rimmedText(pen, text, x, y) {
  pen.save();
  pen.setLineDash([]);
  Object.assign(pen, {strokeStyle: '#ffffffe0', lineWidth: 3, lineJoin: 'round'});
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
  pen.restore();
}

/** The first few are labelled, each on a line of its own above the plot. */
function drawUprightMarks({ctx: pen, chartArea: area, scales, width}, marks) {
  const place = (value) => Math.min(area.right, scales.x.getPixelForValue(value));
  marks.forEach((mark, index) => {
    const x = place(mark.at);
    if (!(x >= area.left && mark.at <= scales.x.max)) return;
    const labelled = index < LABELLED_MARKS;
    const top = labelled ? 1 + MARK_LINE_HEIGHT * index : area.top;
    strokeLine(pen, x, top, x, area.bottom);
    if (!labelled) return;
    pen.fillStyle = '#d55e000f';
    if (mark.until !== null) pen.fillRect(x, area.top, place(mark.until) - x, area.height);
    const more = index === LABELLED_MARKS - 1 ? marks.length - LABELLED_MARKS : 0;
    const label = shortened(mark.label, 50) + (more > 0 ? `, and ${more} more` : '');
    const length = pen.measureText(label).width + 5;
    pen.fillStyle = INK;
    rimmedText(pen, label, x + length < width ? x + 5 : Math.max(0, x - length), top + 6);
  });
}

function drawLevelMarks({ctx: pen, chartArea: area, scales}, marks) {
  for (const {label, at} of marks) {
    const y = scales.y.getPixelForValue(at);
    if (!(y >= area.top && y <= area.bottom)) continue;
    strokeLine(pen, area.left, y, area.right, y);
    pen.fillStyle = INK;
    rimmedText(pen, label, area.right - pen.measureText(label).width - 4,
               y - area.top < 16 ? y + 9 : y - 8);
  }
}

function marksPlugin(upright, level) {
  return {
    id: 'marks',
    afterDatasetsDraw(chart) {
      const pen = chart.ctx;
      pen.save();
      Object.assign(pen, {font: SMALL_FONT, strokeStyle: FAINT, textBaseline: 'middle'});
      pen.setLineDash([4, 3]);
      drawUprightMarks(chart, upright);
      drawLevelMarks(chart, level);
      pen.restore();
    },
  };
}

/** A grey bar wherever the time axis skips a stretch. */
function skipsPlugin(skips) {
  return {
    id: 'skips',
    beforeDatasetsDraw({ctx: pen, chartArea: area, scales}) {
      pen.save();
      pen.fillStyle = '#b9c1cc';
      for (const {at} of skips) {
        const x = scales.x.getPixelForValue(at);
        if (x >= area.left && x <= area.right) pen.fillRect(x - 2, area.top, 4, area.height + 5);
      }
      pen.restore();
    },
  };
}

/** Draws each bar's range, and writes its value beyond it. */
function barValuesPlugin(spec) {
  return {
    id: 'barValues',
    afterDatasetsDraw(chart) {
      const pen = chart.ctx;
      pen.save();
      Object.assign(pen, {font: SMALL_FONT, strokeStyle: INK, fillStyle: INK});
      pen.textBaseline = 'middle';
      spec.curves.forEach((curve, index) => {
        if (!chart.isDatasetVisible(index)) return;
        chart.getDatasetMeta(index).data.forEach((bar, i) => {
          if ((curve.y[i] ?? null) === null) return;
          let [x, y] = [Math.max(bar.x, bar.base), bar.y];
          if (curve.high[i] > curve.low[i]) {
            const ends = [curve.low, curve.high].map((v) => chart.scales.x.getPixelForValue(v[i]));
            strokeLine(pen, ends[0], y, ends[1], y);
            for (const end of ends) strokeLine(pen, end, y - 4, end, y + 4);
            // At the far end of a long whisker, the value would be taken for the whisker's.
            [x, y] = ends[1] > x + 70 ? [x, y - 8] : [Math.max(x, ends[1]), y];
          }
          rimmedText(pen, quantityText(curve.y[i], spec.y.unit), x + 6, y);
        });
      });
      pen.restore();
    },
  };
}
