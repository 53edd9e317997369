OPENQASM 3.0;
// qgibbs: qubits 16
// qgibbs: bits b[0:1] is index
// qgibbs: bits b[2:2] is accept
bit[3] b;
#pragma braket verbatim
box {
  prx(pi/2, -pi/2) $9;
  prx(pi/2, -pi/2) $10;
  cz $9, $10;
  prx(pi/2, -pi/2) $15;
  prx(pi/4, -pi/2) $14;
  cz $15, $14;
  prx(pi/4, pi/2) $14;
  cz $9, $14;
  prx(pi/4, -pi/2) $14;
  cz $15, $14;
  prx(pi/2, -pi/4) $5;
  prx(pi/2, -pi/2) $6;
  cz $5, $6;
  prx(pi/2, pi/2) $10;
  prx(pi/4, -3*pi/4) $5;
  cz $10, $5;
  prx(pi/2, -pi/4) $5;
  prx(pi/2, 0) $6;
  cz $5, $6;
  prx(pi/2, pi) $5;
  prx(pi/2, pi) $6;
  cz $5, $6;
  prx(0.6599422806367777, pi/2) $11;
  cz $6, $11;
  prx(pi/2, pi/4) $10;
  prx(pi/2, 0) $5;
  cz $10, $5;
  prx(3*pi/4, -pi/4) $10;
  cz $15, $10;
  prx(1.2582698377813806, -3*pi/4) $10;
  prx(pi/2, 2.829066164576278) $5;
  cz $10, $5;
  prx(pi/2, 3*pi/4) $10;
  prx(pi/2, -0.09948027114731173*pi) $5;
  cz $10, $5;
  prx(2.04366800117883, pi/4) $10;
  prx(0.25916437665681014, -pi/2) $11;
  cz $10, $11;
  prx(0.4188802077459678, pi/2) $11;
  cz $6, $11;
  prx(0.3125264890135149, -1.8833228158084117) $5;
  prx(pi, 0) $5;
  prx(pi, -1.414533082288139) $5;
  prx(pi, pi/2) $6;
  prx(pi, 0) $6;
  prx(pi, -3*pi/8) $6;
  prx(pi, 0) $9;
  prx(pi, pi/2) $9;
  prx(pi, pi/2) $10;
  prx(pi, 0) $10;
  prx(pi, -3*pi/8) $10;
  prx(1.8036057885502375, -pi/2) $11;
  prx(pi, 0) $11;
  prx(pi, pi/2) $11;
  prx(pi/4, pi/2) $14;
  prx(pi, 0) $15;
  prx(pi, pi/2) $15;
}
b[0] = measure $9;
b[1] = measure $15;
b[2] = measure $11;
