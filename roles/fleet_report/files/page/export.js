// A list as text: CSV for a file, and tabs between the cells for the clipboard, which a spreadsheet splits by itself.
const columnText = (column, item) => (column.text ? printable(column.text(item)) : html("td", {}, column.cell(item)).textContent);

function delimited(columns, items, separator) {
  const field = (text, isNumber) => {
    if (isNumber && /^[+-]?[\d,.]*%?$/.test(text)) return text === "-" ? "" : text.replaceAll(",", "");
    const inert = /^\s*[=+\-@]/.test(text) ? `'${text}` : text; // A spreadsheet would run a name that begins like a formula.
    return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
  };
  const header = columns.map((column) => field(printable(column.name)));
  const rows = items.map((item) => columns.map((column) => field(columnText(column, item).trim(), column.isNumber)));
  return [header, ...rows].map((fields) => `${fields.join(separator)}\r\n`).join("");
}

function saveCsv(name, columns, items) {
  // The byte order mark tells Excel that this is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", delimited(columns, items, ",")], { type: "text/csv" }));
  html("a", { href, download: `${name}.csv` }).click();
}

// navigator.clipboard is missing where the page is served by plain HTTP, so this goes by a selection.
function copyRows(columns, items) {
  const area = html("textarea", { style: "position: fixed; top: 0; opacity: 0" });
  const focused = document.activeElement;
  area.value = delimited(columns, items, "\t");
  document.body.append(area);
  area.select();
  const copied = document.execCommand("copy");
  area.remove();
  focused.focus();
  return copied;
}
