// Pointer arithmetic, casts between pointers and integers, and exits from several levels.
kernel void list_walk(global uint* heap, global ulong* found, uint key, uint lists) {
  ulong hash = key;
  for (uint list = get_global_id(0); list < lists; list += 3) {
    for (global uint* node = heap + heap[list]; node != heap; node = heap + node[1]) {
      if (node[0] == key) {
        *found = (ulong)node - (ulong)heap;
        return;
      }
      if (node[0] > key) break;
      const uchar4 bytes = as_uchar4(node[0]);
      hash = hash * 31 + upsample(bytes.x, bytes.w) % (clz(node[0]) + 1) + ((global ushort*)node)[5];
    }
  }
  found[1] = hash;
}
