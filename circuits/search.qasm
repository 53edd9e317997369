OPENQASM 3.0;
include "stdgates.inc";
gate prepare_index address_0, address_1, address_2 {
  h address_0;
  h address_1;
  h address_2;
}
// qgibbs: role lookup
gate mark index_0, index_1, index_2 {
}
// qgibbs: role lookup
gate mark_v2 index_0, index_1, index_2 {
  x index_0;
  x index_2;
  h index_0;
  ccx index_2, index_1, index_0;
  h index_0;
  x index_2;
  x index_0;
}
gate mark_discriminative index_0, index_1, index_2 {
  mark index_0, index_1, index_2;
  mark_v2 index_0, index_1, index_2;
}
gate prepare_index_dg address_0, address_1, address_2 {
  h address_2;
  h address_1;
  h address_0;
}
// qgibbs: role reflection
gate reflect index_0, index_1, index_2 {
  prepare_index_dg index_0, index_1, index_2;
  x index_0;
  x index_1;
  x index_2;
  h index_0;
  ccx index_2, index_1, index_0;
  h index_0;
  x index_2;
  x index_1;
  x index_0;
  prepare_index index_0, index_1, index_2;
}
gate loop q_0, q_1, q_2 {
  mark_discriminative q_0, q_1, q_2;
  reflect q_0, q_1, q_2;
}
gate loop_x2 q_0, q_1, q_2 {
  loop q_0, q_1, q_2;
  loop q_0, q_1, q_2;
}
qubit[3] q;
bit[3] index;
prepare_index q[0], q[1], q[2];
loop_x2 q[0], q[1], q[2];
index[0] = measure q[0];
index[1] = measure q[1];
index[2] = measure q[2];
