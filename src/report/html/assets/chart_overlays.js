// What the charts draw beyond Chart.js's own: marks, whiskers and the values of bars.

const INK = '#1b2430';
const FAINT = '#5a6675';
const FONT_FAMILY = getComputedStyle(document.body).fontFamily;
const SMALL_FONT = `11px ${FONT_FAMILY}`;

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

function drawUprightMarks({ctx: pen, chartArea: area, scales}, marks, labelOffset) {
  const place = (value) => Math.min(area.right, scales.x.getPixelForValue(value));
  marks.filter(({at}) => at >= scales.x.min && at <= scales.x.max).forEach((mark, index) => {
    const x = place(mark.at);
    if (mark.until !== null && index < 4) {
      pen.fillStyle = '#d55e000f';
      pen.fillRect(x, area.top, place(mark.until) - x, area.height);
    }
    strokeLine(pen, x, area.top, x, area.bottom);
    if (index >= 4) return;
    const label = shortened(mark.label, 44);
    const width = pen.measureText(label).width;
    const left = x + width + 5 < area.right ? x + 5 : Math.max(area.left, x - 5 - width);
    pen.fillStyle = INK;
    rimmedText(pen, label, left, area.top + labelOffset + 8 + 13 * index);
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

function marksPlugin(upright, level, labelOffset = 0) {
  return {
    id: 'marks',
    afterDatasetsDraw(chart) {
      const pen = chart.ctx;
      pen.save();
      Object.assign(pen, {font: SMALL_FONT, strokeStyle: FAINT, textBaseline: 'middle'});
      pen.setLineDash([4, 3]);
      drawUprightMarks(chart, upright, labelOffset);
      drawLevelMarks(chart, level);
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
          let end = Math.max(bar.x, bar.base);
          if (curve.high[i] > curve.low[i]) {
            const ends = [curve.low[i], curve.high[i]].map((v) => chart.scales.x.getPixelForValue(v));
            strokeLine(pen, ends[0], bar.y, ends[1], bar.y);
            for (const x of ends) strokeLine(pen, x, bar.y - 4, x, bar.y + 4);
            end = Math.max(end, ends[1]);
          }
          rimmedText(pen, quantityText(curve.y[i], spec.y.unit), end + 6, bar.y);
        });
      });
      pen.restore();
    },
  };
}
