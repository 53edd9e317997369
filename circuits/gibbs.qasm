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
// qgibbs: role arithmetic
gate add_3_to_3_dg value_0, value_1, value_2, target_0, target_1, target_2, anc_0 {
  U(-pi/2, 3*pi/4, -pi/2) anc_0;
  U(-pi/2, -pi, pi/2) target_1;
  U(-pi/2, -pi/2, 0) target_0;
  s value_1;
  s value_0;
  cx value_0, anc_0;
  tdg anc_0;
  cx anc_0, target_0;
  ry(pi/4) target_0;
  h anc_0;
  cx value_0, target_0;
  U(-3*pi/4, -pi, 0) target_0;
  cx target_0, anc_0;
  sdg anc_0;
  rx(-pi/2) target_0;
  cx target_1, anc_0;
  cx anc_0, value_1;
  ry(pi/4) value_1;
  U(-pi/4, -pi, 0) anc_0;
  cx value_1, target_1;
  h target_1;
  ry(pi/4) value_1;
  cx value_2, target_2;
  h target_2;
  cx target_1, anc_0;
  U(-3*pi/4, -pi, 0) anc_0;
  cx target_2, anc_0;
  ry(-pi/4) anc_0;
  cx target_1, anc_0;
  U(-pi/4, -pi/4, 0) anc_0;
  cx target_2, value_1;
  ry(-pi/4) value_1;
  h target_2;
  cx target_1, value_1;
  ry(-pi/4) value_1;
  cx anc_0, value_1;
  rx(-pi/2) anc_0;
  cx target_0, anc_0;
  U(-3*pi/4, -pi, 0) anc_0;
  cx value_0, anc_0;
  U(-3*pi/4, -pi, 0) anc_0;
  cx target_0, anc_0;
  U(-pi/4, -pi, 0) anc_0;
  cx value_1, target_1;
  sdg target_1;
}
// qgibbs: role arithmetic
gate subtract_times_2 value_0, value_1, value_2, target_0, target_1, target_2, target_3, anc_0 {
  add_3_to_3_dg value_0, value_1, value_2, target_1, target_2, target_3, anc_0;
}
// qgibbs: role lookup
gate lookup_1 address_0, address_1, address_2, products_0, products_1, data_0, data_1, data_2 {
  x data_2;
  cx address_1, data_0;
  cx address_2, data_0;
  cx address_0, data_1;
  cx address_1, data_1;
  cx products_1, data_1;
  cx address_0, data_2;
  cx products_0, data_2;
  cx address_2, data_2;
}
// qgibbs: role arithmetic
gate add_3_to_4 value_0, value_1, value_2, target_0, target_1, target_2, target_3, anc_0 {
  s target_2;
  cx value_2, target_2;
  s target_1;
  cx value_1, target_1;
  s target_0;
  cx value_0, target_0;
  ry(pi/4) anc_0;
  cx target_0, anc_0;
  ry(-pi/4) anc_0;
  cx value_0, anc_0;
  ry(pi/4) anc_0;
  cx target_0, anc_0;
  rx(pi/2) anc_0;
  cx anc_0, value_1;
  U(3*pi/4, 0, pi) value_1;
  cx target_1, value_1;
  rx(pi/2) value_1;
  cx value_1, value_2;
  U(pi/4, pi/2, -3*pi/4) anc_0;
  h target_1;
  cx anc_0, target_1;
  ry(pi/4) value_2;
  cx target_2, value_2;
  U(pi/4, pi, -pi/2) anc_0;
  cx value_1, anc_0;
  h target_3;
  ry(pi/4) value_2;
  cx target_3, value_2;
  U(3*pi/4, 0, pi) value_2;
  cx target_2, value_2;
  U(pi/4, 0, 3*pi/4) value_1;
  cx target_2, value_1;
  ry(pi/4) value_1;
  cx target_3, value_1;
  U(3*pi/4, 0, pi) value_1;
  cx target_2, value_1;
  ry(pi/4) value_2;
  ry(pi/4) value_1;
  cx value_2, value_1;
  cx value_1, target_2;
  ry(pi/4) value_1;
  s anc_0;
  cx value_1, anc_0;
  ry(pi/4) value_1;
  cx value_1, target_1;
  s value_1;
  cx anc_0, value_1;
  rx(-pi/4) value_1;
  U(pi/4, pi, -pi/2) anc_0;
  cx value_1, anc_0;
  h target_1;
  cx anc_0, target_1;
  U(pi/2, pi/4, pi) anc_0;
  cx target_0, anc_0;
  t anc_0;
  cx value_0, anc_0;
  rz(3*pi/4) anc_0;
  cx target_0, anc_0;
  s value_0;
  U(pi/2, pi, -pi/2) value_1;
  U(pi/2, -pi/2, pi) value_2;
  s target_0;
  sdg target_1;
  sdg target_2;
  h target_3;
  U(pi/2, pi/2, -pi/4) anc_0;
}
// qgibbs: role arithmetic
gate add_times_1 value_0, value_1, value_2, target_0, target_1, target_2, target_3, anc_0 {
  add_3_to_4 value_0, value_1, value_2, target_0, target_1, target_2, target_3, anc_0;
}
gate sum_from_0 q_0, q_1, q_2, score_0, score_1, score_2, score_3, data_0, data_1, data_2, products_0, products_1, anc_0 {
  lookup_0 q_0, q_1, q_2, products_0, products_1, data_0, data_1, data_2;
  subtract_times_2 data_0, data_1, data_2, score_0, score_1, score_2, score_3, anc_0;
  lookup_1 q_0, q_1, q_2, products_0, products_1, data_0, data_1, data_2;
  add_times_1 data_0, data_1, data_2, score_0, score_1, score_2, score_3, anc_0;
}
gate subtract_scores q_0, q_1, q_2, score_0, score_1, score_2, score_3, data_0, data_1, data_2, products_0, products_1, anc_0 {
  decode_address q_0, q_1, q_2, products_0, products_1;
  sum_from_0 q_0, q_1, q_2, score_0, score_1, score_2, score_3, data_0, data_1, data_2, products_0, products_1, anc_0;
}
gate compute_deficit q_0, q_1, q_2, score_0, score_1, score_2, score_3, data_0, data_1, data_2, products_0, products_1, anc_0 {
  x score_0;
  x score_1;
  x score_3;
  subtract_scores q_0, q_1, q_2, score_0, score_1, score_2, score_3, data_0, data_1, data_2, products_0, products_1, anc_0;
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
qubit[4] score;
qubit[3] data;
qubit[2] products;
qubit[1] flags;
qubit[1] anc;
bit[3] index;
bit[1] accept;
prepare_index q[0], q[1], q[2];
compute_deficit q[0], q[1], q[2], score[0], score[1], score[2], score[3], data[0], data[1], data[2], products[0], products[1], anc[0];
rotate_flags score[0], score[1], score[2], score[3], flags[0];
index[0] = measure q[0];
index[1] = measure q[1];
index[2] = measure q[2];
accept[0] = measure flags[0];
