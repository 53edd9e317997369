OPENQASM 3.0;
// qgibbs: qubits 11
// qgibbs: bits b[0:1] is index
// qgibbs: bits b[2:2] is accept
bit[3] b;
#pragma braket verbatim
box {
  prx(pi/2, -pi/2) $2;
  prx(pi/2, -pi/2) $5;
  cz $2, $5;
  prx(pi/4, -pi/2) $1;
  cz $1, $2;
  prx(pi/2, -pi/2) $4;
  prx(pi/2, -pi/2) $9;
  cz $4, $9;
  cz $4, $5;
  prx(pi/4, pi/2) $1;
  cz $1, $4;
  prx(pi/2, pi/2) $9;
  prx(0.6599422806367777, pi/2) $10;
  cz $9, $10;
  prx(pi/4, -pi/2) $1;
  cz $1, $2;
  prx(pi/2, pi/2) $5;
  prx(0.25916437665681014, pi/2) $10;
  cz $5, $10;
  prx(0.4188802077459678, -pi/2) $10;
  cz $9, $10;
  prx(pi/4, pi/2) $1;
  prx(pi, 0) $2;
  prx(pi, pi/2) $2;
  prx(pi, 0) $4;
  prx(pi, pi/2) $4;
  prx(pi, pi) $5;
  prx(1.8036057885502375, -pi/2) $10;
  prx(pi, 0) $10;
  prx(pi, pi/2) $10;
}
b[0] = measure $4;
b[1] = measure $2;
b[2] = measure $10;
