OPENQASM 3.0;
// qgibbs: qubits 17
// qgibbs: bits b[0:1] is index
// qgibbs: bits b[2:2] is accept
bit[3] b;
#pragma braket verbatim
box {
  prx(pi/2, -pi/2) $10;
  prx(pi/2, -pi/2) $11;
  cz $10, $11;
  prx(pi/2, -pi/2) $16;
  prx(pi/4, -pi/2) $15;
  cz $16, $15;
  prx(pi/4, pi/2) $15;
  cz $10, $15;
  prx(pi/4, -pi/2) $15;
  cz $16, $15;
  prx(pi/2, -pi/2) $7;
  prx(pi/2, -3*pi/4) $12;
  cz $7, $12;
  prx(pi/2, pi/2) $11;
  prx(pi/4, -pi/4) $12;
  cz $11, $12;
  prx(pi/2, -pi/2) $7;
  prx(pi/2, pi/4) $12;
  cz $7, $12;
  prx(pi/2, -pi/2) $7;
  prx(pi/2, -pi/2) $12;
  cz $7, $12;
  prx(0.6599422806367777, pi/2) $6;
  cz $7, $6;
  prx(pi/2, -pi/2) $12;
  prx(pi/2, -pi/4) $11;
  cz $12, $11;
  prx(pi/4, -3*pi/4) $11;
  cz $16, $11;
  prx(pi/2, pi) $12;
  cz $12, $11;
  prx(pi/2, pi) $12;
  prx(pi/2, -3*pi/4) $11;
  cz $12, $11;
  prx(3*pi/4, 3*pi/4) $11;
  prx(0.25916437665681014, -pi/2) $6;
  cz $11, $6;
  prx(0.4188802077459678, pi/2) $6;
  cz $7, $6;
  prx(1.8036057885502375, -pi/2) $6;
  prx(pi, 0) $6;
  prx(pi, pi/2) $6;
  prx(pi, pi/2) $7;
  prx(pi, 0) $7;
  prx(pi, pi/8) $7;
  prx(pi, 0) $10;
  prx(pi, pi/2) $10;
  prx(pi, pi/2) $11;
  prx(pi, 0) $11;
  prx(pi, 3*pi/8) $11;
  prx(pi/2, pi/2) $12;
  prx(pi, 0) $12;
  prx(pi, pi/2) $12;
  prx(pi/4, pi/2) $15;
  prx(pi, 0) $16;
  prx(pi, pi/2) $16;
}
b[0] = measure $10;
b[1] = measure $16;
b[2] = measure $6;
