// The standard gates that are no primitive of the IR. Each has Qiskit's matrix, global phase
// included, and as many CX as Qiskit's own definition.

gate id a { }
gate u0(ticks) a { }
gate u2(phi, lambda) a { U(pi/2, phi, lambda) a; }
gate cy a, b { sdg b; cx a, b; s b; }
gate ch a, b { ry(pi/4) b; cx a, b; ry(-pi/4) b; }
gate cp(lambda) a, b { p(lambda/2) a; cx a, b; p(-lambda/2) b; cx a, b; p(lambda/2) b; }
gate cu1(lambda) a, b { cp(lambda) a, b; }
gate cphase(lambda) a, b { cp(lambda) a, b; }
gate cs a, b { cp(pi/2) a, b; }
gate csdg a, b { cp(-pi/2) a, b; }
gate csx a, b { h b; cs a, b; h b; }
gate crz(theta) a, b { rz(theta/2) b; cx a, b; rz(-theta/2) b; cx a, b; }
gate cry(theta) a, b { ry(theta/2) b; cx a, b; ry(-theta/2) b; cx a, b; }
gate crx(theta) a, b { h b; crz(theta) a, b; h b; }
gate cu(theta, phi, lambda, gamma) a, b {
  p(gamma + (phi + lambda)/2) a;
  p((lambda - phi)/2) b;
  cx a, b;
  U(-theta/2, 0, -(phi + lambda)/2) b;
  cx a, b;
  U(theta/2, phi, 0) b;
}
gate cu3(theta, phi, lambda) a, b { cu(theta, phi, lambda, 0) a, b; }
gate rzz(theta) a, b { cx a, b; rz(theta) b; cx a, b; }
gate rxx(theta) a, b { cx a, b; rx(theta) a; cx a, b; }
gate cswap a, b, c { cx c, b; ccx a, b, c; cx c, b; }
gate rccx a, b, c { h c; t c; cx b, c; tdg c; cx a, c; t c; cx b, c; tdg c; h c; }
gate rc3x a, b, c, d {
  h d; t d; cx c, d; tdg d; h d;
  for int round in [1:2] { cx a, d; t d; cx b, d; tdg d; }
  h d; t d; cx c, d; tdg d; h d;
}
gate c3x a, b, c, d { ctrl(3) @ x a, b, c, d; }
gate c3sqrtx a, b, c, d {
  // A phase on each parity of the controls, in Gray-code order.
  h d;
  cp(pi/8) a, d;
  cx a, b; cp(-pi/8) b, d;
  cx a, b; cp(pi/8) b, d;
  cx b, c; cp(-pi/8) c, d;
  cx a, c; cp(pi/8) c, d;
  cx b, c; cp(-pi/8) c, d;
  cx a, c; cp(pi/8) c, d;
  h d;
}
gate c4x a, b, c, d, e {
  csx d, e;
  rc3x a, b, c, d;
  inv @ csx d, e;
  inv @ rc3x a, b, c, d;
  c3sqrtx a, b, c, e;
}

// qgibbs: family braket
gate i a { }
gate cv a, b { csx a, b; }
gate cphaseshift(lambda) a, b { cp(lambda) a, b; }
gate cphaseshift01(lambda) a, b { x a; cp(lambda) a, b; x a; }
gate cphaseshift10(lambda) a, b { cphaseshift01(lambda) b, a; }
gate cphaseshift00(lambda) a, b { x b; cphaseshift01(lambda) a, b; x b; }
gate xx(theta) a, b { rxx(theta) a, b; }
gate yy(theta) a, b { s a; s b; rxx(theta) a, b; sdg a; sdg b; }
gate xy(theta) a, b { sx a; sx b; cx a, b; rx(-theta/2) a; rz(-theta/2) b; cx a, b; sxdg a; sxdg b; }
gate pswap(theta) a, b { cx a, b; p(theta) b; cx b, a; cx a, b; }

// qgibbs: family quantinuum
gate ZZ a, b { RZZ(pi/2) a, b; }
gate Rxxyyzz(alpha, beta, gamma) a, b {
  h a; h b; RZZ(alpha) a, b; h a; h b;
  sx a; sx b; RZZ(beta) a, b; sxdg a; sxdg b;
  RZZ(gamma) a, b;
}
opaque Rxxyyzz_zphase(alpha, beta, gamma, z0, z1) a, b;

// qgibbs: family qiskit
gate r(theta, phi) a { U(theta, phi - pi/2, pi/2 - phi) a; }
gate ryy(theta) a, b { s a; s b; rxx(theta) a, b; sdg a; sdg b; }
gate rzx(theta) a, b { h b; rzz(theta) a, b; h b; }
gate iswap a, b { s a; s b; h a; cx a, b; cx b, a; h b; }
gate dcx a, b { cx a, b; cx b, a; }
gate ccz a, b, c { h c; ccx a, b, c; h c; }
