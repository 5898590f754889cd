! Finds the frequency of a wave on a grid, on any back end.
program spectrum
  use treefft
  implicit none
  integer, parameter :: nx = 64, ny = 48
  real(c_double), parameter :: turn = 8 * atan(1.0_c_double)
  real(c_double), target :: wave(nx, ny)
  complex(c_double_complex), target :: modes(nx / 2 + 1, ny)
  type(treefft_problem) :: problem
  type(c_ptr) :: plan, input, output
  integer :: x, y, peak(2)

  do concurrent (x = 1:nx, y = 1:ny)
    wave(x, y) = cos(turn * (5.0_c_double * (x - 1) / nx + 3.0_c_double * (y - 1) / ny))
  end do

  problem%kind = TREEFFT_R2C
  problem%precision = TREEFFT_DOUBLE
  problem%rank = 2
  problem%shape(1:2) = [ny, nx] ! slowest first
  call check(treefft_plan_create(plan, problem, c_null_ptr))
  call check(treefft_allocate(input, c_sizeof(wave)))
  call check(treefft_allocate(output, c_sizeof(modes)))
  call check(treefft_copy(input, c_loc(wave), c_sizeof(wave)))
  call check(treefft_execute(plan, input, output, c_null_ptr))
  call check(treefft_copy(c_loc(modes), output, c_sizeof(modes)))
  call treefft_free(input)
  call treefft_free(output)
  call treefft_plan_destroy(plan)

  peak = maxloc(abs(modes)) - 1
  print '(3a, i0, 1x, i0)', 'treefft ', treefft_string(treefft_version()), ' finds the frequency ', peak
  if (any(peak /= [5, 3])) error stop 'that is wrong'

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status == TREEFFT_SUCCESS) return
    print '(a)', treefft_string(treefft_last_error())
    error stop
  end subroutine
end program
