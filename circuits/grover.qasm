OPENQASM 3.0;
include "stdgates.inc";
gate margolus a, b, c { ry(pi/4) c; cx b, c; ry(pi/4) c; cx a, c; ry(-pi/4) c; cx b, c; ry(-pi/4) c; }
gate prepare_index address_0, address_1, address_2, address_3 {
  ry(1.2309594173407745) address_3;
  h address_0;
  h address_1;
  x address_3;
  ry(pi/4) address_2;
  cx address_3, address_2;
  ry(-pi/4) address_2;
  x address_3;
}
// qgibbs: role lookup
gate mark index_0, index_1, index_2, index_3, anc_0 {
  x index_1;
  x index_3;
  h index_0;
  margolus index_2, index_3, anc_0;
  ccx anc_0, index_1, index_0;
  margolus index_2, index_3, anc_0;
  h index_0;
  x index_3;
  x index_1;
}
gate prepare_index_dg address_0, address_1, address_2, address_3 {
  x address_3;
  ry(pi/4) address_2;
  cx address_3, address_2;
  ry(-pi/4) address_2;
  x address_3;
  h address_1;
  h address_0;
  ry(-1.2309594173407745) address_3;
}
// qgibbs: role reflection
gate reflect index_0, index_1, index_2, index_3, anc_0 {
  prepare_index_dg index_0, index_1, index_2, index_3;
  x index_0;
  x index_1;
  x index_2;
  x index_3;
  h index_0;
  margolus index_2, index_3, anc_0;
  ccx anc_0, index_1, index_0;
  margolus index_2, index_3, anc_0;
  h index_0;
  x index_3;
  x index_2;
  x index_1;
  x index_0;
  prepare_index index_0, index_1, index_2, index_3;
}
gate loop q_0, q_1, q_2, q_3, q_4 {
  mark q_0, q_1, q_2, q_3, q_4;
  reflect q_0, q_1, q_2, q_3, q_4;
}
gate loop_x2 q_0, q_1, q_2, q_3, q_4 {
  loop q_0, q_1, q_2, q_3, q_4;
  loop q_0, q_1, q_2, q_3, q_4;
}
qubit[4] q;
qubit[1] anc;
bit[4] index;
prepare_index q[0], q[1], q[2], q[3];
loop_x2 q[0], q[1], q[2], q[3], anc[0];
index[0] = measure q[0];
index[1] = measure q[1];
index[2] = measure q[2];
index[3] = measure q[3];
