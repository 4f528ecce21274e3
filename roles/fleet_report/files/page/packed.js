// The page's data, as `scripted` in _render/templates.py packed it: JSON, through zlib and base64.
const unpacked = () => inflated("data").json();

function inflated(id) {
  const letters = atob(document.getElementById(id).textContent);
  const packed = new Uint8Array(letters.length);
  for (let index = 0; index < letters.length; index++) packed[index] = letters.charCodeAt(index);
  return new Response(new Response(packed).body.pipeThrough(new DecompressionStream("deflate")));
}
