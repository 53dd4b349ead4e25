/** Reads what packing.py packed. @param {Uint8Array} bytes @returns {any} */
export function unpack(bytes) {
  const end = 4 + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(4, end)), (_, value) => {
    if (value?.$bytes) return bytes.subarray(end + value.$bytes[0], end + value.$bytes[1]);
    // Both are copied, because a wider view cannot start at just any byte.
    if (value?.$shares)
      return { shape: value.shape, data: new Uint16Array(new Uint8Array(value.$shares).buffer) };
    if (!value?.$floats) return value;
    return { shape: value.shape, data: new Float32Array(new Uint8Array(value.$floats).buffer) };
  });
}
