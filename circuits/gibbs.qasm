OPENQASM 3.0;
include "stdgates.inc";
gate margolus a, b, c { ry(pi/4) c; cx b, c; ry(pi/4) c; cx a, c; ry(-pi/4) c; cx b, c; ry(-pi/4) c; }
gate prepare_index address_0, address_1, address_2 {
  ry(1.2309594173407745) address_2;
  h address_0;
  x address_2;
  ry(pi/4) address_1;
  cx address_2, address_1;
  ry(-pi/4) address_1;
  x address_2;
}
// qgibbs: role addressing
gate decode_address address_0, address_1, address_2, products_0, products_1 {
  margolus address_0, address_1, products_0;
  margolus address_0, address_2, products_1;
}
// qgibbs: role lookup
gate lookup_0 address_0, address_1, address_2, products_0, products_1, data_0, data_1, data_2 {
  x data_0;
  x data_1;
  x data_2;
  cx address_0, data_0;
  cx address_1, data_0;
  cx address_2, data_0;
  cx address_0, data_1;
  cx address_1, data_2;
  cx products_0, data_2;
  cx products_1, data_2;
}
// qgibbs: role lookup
gate lookup_1 address_0, address_1, address_2, products_0, products_1, data_0, data_1, data_2 {
  x data_0;
  x data_1;
  cx address_0, data_0;
  cx address_1, data_1;
  cx products_1, data_1;
  cx address_0, data_2;
  cx address_1, data_2;
  cx address_2, data_2;
  cx products_1, data_2;
}
// qgibbs: role arithmetic
gate sum_bits heap_0, heap_1, heap_2, heap_3, heap_4, heap_5, heap_6, heap_7, heap_8, heap_9, heap_10, heap_11, heap_12 {
  x heap_6;
  x heap_7;
  x heap_8;
  margolus heap_3, heap_6, heap_9;
  cx heap_3, heap_6;
  cx heap_0, heap_4;
  cx heap_4, heap_10;
  cx heap_9, heap_10;
  cx heap_0, heap_9;
  margolus heap_9, heap_4, heap_0;
  cx heap_1, heap_5;
  cx heap_5, heap_11;
  cx heap_7, heap_11;
  cx heap_1, heap_7;
  margolus heap_7, heap_5, heap_1;
  margolus heap_0, heap_11, heap_12;
  cx heap_0, heap_11;
  cx heap_2, heap_8;
  cx heap_1, heap_12;
  cx heap_8, heap_12;
}
gate compute_deficit q_0, q_1, q_2, products_0, products_1, sum_0, sum_1, sum_2, sum_3, sum_4, sum_5, sum_6, sum_7, sum_8, sum_9, sum_10, sum_11, sum_12 {
  decode_address q_0, q_1, q_2, products_0, products_1;
  lookup_0 q_0, q_1, q_2, products_0, products_1, sum_0, sum_1, sum_2;
  x sum_0;
  x sum_1;
  x sum_2;
  lookup_1 q_0, q_1, q_2, products_0, products_1, sum_3, sum_4, sum_5;
  sum_bits sum_0, sum_1, sum_2, sum_3, sum_4, sum_5, sum_6, sum_7, sum_8, sum_9, sum_10, sum_11, sum_12;
}
gate rotate_flags deficit_0, deficit_1, deficit_2, deficit_3, flags_0 {
  ry(2.1237927751796777) flags_0;
  cx deficit_0, flags_0;
  ry(0.09624136851910554) flags_0;
  cx deficit_1, flags_0;
  ry(0.05469496388337346) flags_0;
  cx deficit_0, flags_0;
  ry(0.0494429621507031*pi) flags_0;
  cx deficit_2, flags_0;
  ry(0.09854182561635406) flags_0;
  cx deficit_0, flags_0;
  ry(0.04858672285488983) flags_0;
  cx deficit_1, flags_0;
  ry(0.0674075035905518) flags_0;
  cx deficit_0, flags_0;
  ry(0.2478306466078339) flags_0;
  cx deficit_3, flags_0;
  ry(0.34635403328464837) flags_0;
  cx deficit_0, flags_0;
  ry(0.07621522922311277) flags_0;
  cx deficit_1, flags_0;
  ry(0.050212094617472) flags_0;
  cx deficit_0, flags_0;
  ry(0.11598797931080405) flags_0;
  cx deficit_2, flags_0;
  ry(0.20619533838949722) flags_0;
  cx deficit_0, flags_0;
  ry(0.05926431481375182) flags_0;
  cx deficit_1, flags_0;
  ry(0.12189085709365786) flags_0;
  cx deficit_0, flags_0;
  ry(-0.7269526460593044) flags_0;
}
qubit[3] q;
qubit[2] products;
qubit[13] sum;
qubit[1] flags;
bit[3] index;
bit[1] accept;
prepare_index q[0], q[1], q[2];
compute_deficit q[0], q[1], q[2], products[0], products[1], sum[0], sum[1], sum[2], sum[3], sum[4], sum[5], sum[6], sum[7], sum[8], sum[9], sum[10], sum[11], sum[12];
rotate_flags sum[6], sum[10], sum[11], sum[12], flags[0];
index[0] = measure q[0];
index[1] = measure q[1];
index[2] = measure q[2];
accept[0] = measure flags[0];
