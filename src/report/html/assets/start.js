// Draws every figure from the description that it holds.

const describedBy = (figure) => JSON.parse(figure.querySelector('script').textContent);

for (const figure of document.querySelectorAll('.chart')) drawChart(figure, describedBy(figure));
for (const figure of document.querySelectorAll('.map')) new FabricMap(figure, describedBy(figure));
