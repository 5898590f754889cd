// The complex type and operators of source callbacks (docs/callbacks.md). This file is emitted inside each callback's
// namespace, after the definition of `real`.
typedef decltype(sizeof 0) size_t;

template <class S> struct alignas(2 * sizeof(S)) pair {
  S x, y;
  pair() = default;
  template <class A, class B> METHOD pair(A a, B b) : x(a), y(b) {}
  template <class A> METHOD pair(pair<A> a) : x(a.x), y(a.y) {}
};
typedef pair<real> complex;

#define PURE [[nodiscard]] INLINE complex
PURE conj(complex a) { return {a.x, -a.y}; }
PURE operator-(complex a) { return {-a.x, -a.y}; }
PURE operator+(complex a, complex b) { return {a.x + b.x, a.y + b.y}; }
PURE operator-(complex a, complex b) { return {a.x - b.x, a.y - b.y}; }
PURE operator*(complex a, complex b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
PURE operator*(complex a, real b) { return {a.x * b, a.y * b}; }
PURE operator*(real a, complex b) { return b * a; }
PURE operator/(complex a, real b) { return {a.x / b, a.y / b}; }
template <class A, class B> INLINE A &operator+=(A &a, B b) { return a = a + b; }
template <class A, class B> INLINE A &operator-=(A &a, B b) { return a = a - b; }
template <class A, class B> INLINE A &operator*=(A &a, B b) { return a = a * b; }
template <class A, class B> INLINE A &operator/=(A &a, B b) { return a = a / b; }
