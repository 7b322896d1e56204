// A switch in a loop, a private array, narrow integers and a table of constants.
constant ushort kSteps[8] = {1, 3, 7, 15, 255, 1023, 4095, 65535};

kernel void byte_machine(global const uchar* code, global long* results, int length) {
  long stack[8] = {0};
  uint top = 0;
  for (int at = get_global_id(0); at < length; ++at) {
    const uchar operation = code[at];
    switch (operation & 7) {
      case 0: stack[++top & 7] = (char)operation; break;
      case 1: stack[top & 7] += kSteps[operation >> 5];
      case 2: stack[top & 7] = rotate(stack[top & 7], (long)operation); break;
      case 3: --top; continue;
      case 4: stack[top & 7] = mul_hi(stack[0], stack[top & 7]); break;
      case 5: if (stack[top & 7] < 0) return; break;
      default: stack[top & 7] ^= add_sat((short)stack[1], (short)at);
    }
    if (popcount(stack[top & 7]) > 40) break;
  }
  results[get_global_id(0)] = stack[top & 7] / (top | 1);
}
