! Runs a distributed operator on two devices: a forward and an inverse transform with a scalar between them.
program distributed
  use treefft
  implicit none
  integer, parameter :: n = 12
  character(kind=c_char, len=2), target :: array_name = 'x' // c_null_char
  character(kind=c_char, len=5), target :: scalar_names = 'gain' // c_null_char
  character(kind=c_char, len=17), target :: code = 'x *= gain / size' // c_null_char
  real(c_double), target :: gain = 3
  complex(c_float_complex), target :: input(n, n), output(n, n)
  type(treefft_operator) :: description
  type(treefft_distribution) :: distribution
  type(treefft_distributed_info) :: info
  type(treefft_brick) :: brick
  type(c_ptr) :: plan, arrays(2, 0:1)
  integer :: part, element

  description%rank = 2
  description%shape(1:2) = n
  description%arrays(1:2)%name = c_loc(array_name)
  description%arrays(2)%role = TREEFFT_OUTPUT
  description%scalars = c_loc(scalar_names)
  description%stages(1:3)%kind = [TREEFFT_FORWARD, TREEFFT_POINTWISE, TREEFFT_INVERSE]
  description%stages(2)%code = c_loc(code)
  distribution%device_mask = 3
  if (treefft_distributed_operator_create(plan, description, distribution, c_null_ptr) /= 0) error stop 'create failed'

  ! On the CPU back end, device memory is host memory.
  input = reshape([(cmplx(element, -element, c_float), element = 1, n * n)], [n, n])
  do part = 0, 1
    if (treefft_distributed_operator_get_brick(plan, part, 0, brick) /= 0) error stop 'get_brick failed'
    arrays(:, part) = [c_loc(input(1, brick%lower(1) + 1)), c_loc(output(1, brick%lower(1) + 1))]
  end do
  if (treefft_distributed_operator_execute(plan, arrays, c_loc(gain), c_null_ptr) /= 0) error stop 'execute failed'
  if (treefft_distributed_get(plan, info) /= 0) error stop 'get failed'
  call treefft_distributed_destroy(plan)
  if (info%exchanges /= 2) error stop 'the plan does not have 2 exchanges'
  if (.not. all(abs(output - 3 * input) < 1e-3)) error stop 'output is not 3 times input'
end program
