// Draws every figure from the description that it holds.

const describedBy = (figure) => JSON.parse(figure.querySelector('script').textContent);

for (const figure of document.querySelectorAll('.chart')) {
  const spec = describedBy(figure);
  drawChart(figure, spec);
  addChartTools(figure, spec);
}
for (const figure of document.querySelectorAll('.map')) {
  const map = new FabricMap(figure, describedBy(figure), JSON.parse(figure.dataset.skips));
  addPictureTool(figure, () => map.title());
  linkNames(document.querySelector('main'), map);
}
document.querySelectorAll('.code').forEach((figure) => addCopyTool(figure));
