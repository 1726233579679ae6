// Runs the library. Its first message is the compiled module, and each later one a question. The library posts its
// replies itself, and `null` follows the last.
onmessage = ({ data }) => {
  if (typeof data !== "string") {
    wasm_bindgen.initSync({ module: data });
    return;
  }
  wasm_bindgen.ask(data);
  postMessage(null);
};
