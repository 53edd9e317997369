OPENQASM 3.0;
// qgibbs: qubits 12
// qgibbs: bits b[0:1] is index
// qgibbs: bits b[2:2] is accept
bit[3] b;
#pragma braket verbatim
box {
  rz(pi/2) $9;
  rx(pi/2) $9;
  rz(pi/2) $10;
  rx(pi/2) $10;
  cz $9, $10;
  rz(pi) $0;
  rx(pi/2) $0;
  rz(-3*pi/4) $0;
  rx(pi/2) $0;
  cz $0, $9;
  rz(pi/2) $1;
  rx(pi/2) $1;
  rz(pi/2) $2;
  rx(pi/2) $2;
  cz $1, $2;
  cz $1, $10;
  rx(pi/2) $0;
  rz(-3*pi/4) $0;
  rx(pi/2) $0;
  cz $0, $1;
  rz(pi) $2;
  rx(pi/2) $2;
  rx(pi/2) $11;
  rz(-2.4816503729530157) $11;
  rx(pi/2) $11;
  cz $2, $11;
  rx(pi/2) $0;
  rz(-3*pi/4) $0;
  rx(pi/2) $0;
  cz $0, $9;
  rz(pi) $10;
  rx(pi/2) $10;
  rz(pi) $11;
  rx(pi/2) $11;
  rz(-2.882428276932983) $11;
  rx(pi/2) $11;
  cz $10, $11;
  rx(pi/2) $11;
  rz(-2.722712445843825) $11;
  rx(pi/2) $11;
  cz $2, $11;
  rx(pi/2) $0;
  rz(-3*pi/4) $0;
  rx(pi/2) $0;
  rz(pi) $0;
  rz(pi/2) $1;
  rz(pi/2) $2;
  rz(pi/2) $9;
  rx(pi) $10;
  rz(-pi/2) $10;
  rz(pi) $11;
  rx(pi/2) $11;
  rz(-1.3379868650395557) $11;
  rx(pi/2) $11;
  rz(pi) $11;
}
b[0] = measure $1;
b[1] = measure $9;
b[2] = measure $11;
