OPENQASM 3.0;
// qgibbs: qubits 6
// qgibbs: bits b[0:1] is index
// qgibbs: bits b[2:2] is accept
bit[3] b;
#pragma braket verbatim
box {
  gpi2(-pi/2) $0;
  gpi2(-pi/2) $3;
  zz(pi/2) $0, $3;
  gpi2(-pi/2) $1;
  gpi2(-pi/2) $4;
  zz(pi/2) $1, $4;
  gpi2(pi) $2;
  gpi2(-pi/4) $2;
  zz(pi/2) $1, $2;
  zz(pi/2) $0, $4;
  gpi2(pi) $3;
  gpi2(0) $5;
  gpi2(2.4816503729530157) $5;
  zz(pi/2) $3, $5;
  gpi2(pi/4) $2;
  gpi2(pi) $2;
  zz(pi/2) $0, $2;
  gpi2(pi/2) $4;
  gpi2(0.910854046158119) $5;
  gpi2(-0.7925607354738862*pi) $5;
  zz(pi/2) $4, $5;
  gpi2(-pi/2) $2;
  gpi2(pi/4) $2;
  zz(pi/2) $1, $2;
  gpi2(0.7074392645261138*pi) $5;
  gpi2(-1.3379868650395552) $5;
  zz(pi/2) $3, $5;
  gpi(0) $0;
  gpi(-pi/4) $0;
  gpi(0) $1;
  gpi(-pi/4) $1;
  gpi2(3*pi/4) $2;
  gpi2(-pi/2) $2;
  gpi(0) $2;
  gpi(-pi/4) $2;
  gpi(0) $3;
  gpi(pi/4) $3;
  gpi(0) $4;
  gpi(-pi/4) $4;
  gpi2(-2.9087831918344516) $5;
  gpi2(-pi/2) $5;
  gpi(0) $5;
  gpi(-pi/4) $5;
}
b[0] = measure $0;
b[1] = measure $1;
b[2] = measure $5;
