! treefft for Fortran 2008: the names, types and functions of the C headers. Compile this file with your program.
!
! Shapes and strides are row-major, as in C: for an array a(nx, ny), the shape is [ny, nx]. Every member starts as zero,
! which means default. An optional argument of C is a type(c_ptr), so pass c_null_ptr or c_loc() of a target.
module treefft
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: TREEFFT_MAX_RANK = 8
  integer(c_int), parameter :: TREEFFT_WORK_ALIGNMENT = 16
  integer(c_int), parameter :: TREEFFT_MAX_SOURCE_BYTES = 4096
  integer(c_int), parameter :: TREEFFT_MAX_SYMBOL_BYTES = 1024
  integer(c_int), parameter :: TREEFFT_MAX_CODE_BYTES = 67108864
  integer(c_int), parameter :: TREEFFT_MAX_DISTRIBUTED_RANK = 3
  integer(c_int), parameter :: TREEFFT_MAX_ARRAYS = 16
  integer(c_int), parameter :: TREEFFT_MAX_STAGES = 8
  integer(c_int), parameter :: TREEFFT_MAX_SCALARS = 16
  integer(c_int), parameter :: TREEFFT_MAX_COMPONENTS = 64
  integer(c_int), parameter :: TREEFFT_BATCH_AXIS = 256

  enum, bind(c) ! treefft_status
    enumerator :: TREEFFT_SUCCESS = 0
    enumerator :: TREEFFT_INVALID_ARGUMENT = 1
    enumerator :: TREEFFT_UNSUPPORTED = 2
    enumerator :: TREEFFT_OUT_OF_MEMORY = 3
    enumerator :: TREEFFT_SHORT_WORK = 4
    enumerator :: TREEFFT_NO_DEVICE = 5
    enumerator :: TREEFFT_DEVICE_ERROR = 6
    enumerator :: TREEFFT_INTERNAL_ERROR = 7
    enumerator :: TREEFFT_STORAGE_ERROR = 8
  end enum

  enum, bind(c) ! treefft_kind
    enumerator :: TREEFFT_C2C_FORWARD = 0
    enumerator :: TREEFFT_C2C_INVERSE = 1
    enumerator :: TREEFFT_R2C = 2
    enumerator :: TREEFFT_C2R = 3
    enumerator :: TREEFFT_R2R = 4
    enumerator :: TREEFFT_CONVOLVE = 5
    enumerator :: TREEFFT_CONVOLVE_REAL = 6
  end enum

  enum, bind(c) ! treefft_vendor
    enumerator :: TREEFFT_VENDOR_ANY = 0
    enumerator :: TREEFFT_VENDOR_AMD = 1
    enumerator :: TREEFFT_VENDOR_NVIDIA = 2
    enumerator :: TREEFFT_VENDOR_HOST = 3
  end enum

  enum, bind(c) ! treefft_precision
    enumerator :: TREEFFT_SINGLE = 0
    enumerator :: TREEFFT_DOUBLE = 1
    enumerator :: TREEFFT_HALF = 2
    enumerator :: TREEFFT_BFLOAT16 = 3
  end enum

  enum, bind(c) ! treefft_r2r_type
    enumerator :: TREEFFT_DCT2 = 0
    enumerator :: TREEFFT_DCT3 = 1
    enumerator :: TREEFFT_DCT1 = 2
    enumerator :: TREEFFT_DCT4 = 3
    enumerator :: TREEFFT_DST2 = 4
    enumerator :: TREEFFT_DST3 = 5
    enumerator :: TREEFFT_DST1 = 6
    enumerator :: TREEFFT_DST4 = 7
  end enum

  enum, bind(c) ! treefft_norm
    enumerator :: TREEFFT_NORM_NONE = 0
    enumerator :: TREEFFT_NORM_BACKWARD = 1
    enumerator :: TREEFFT_NORM_ORTHO = 2
    enumerator :: TREEFFT_NORM_FORWARD = 3
  end enum

  enum, bind(c) ! treefft_sample
    enumerator :: TREEFFT_SAMPLE_FLOAT = 0
    enumerator :: TREEFFT_SAMPLE_INT8 = 1
    enumerator :: TREEFFT_SAMPLE_UINT8 = 2
    enumerator :: TREEFFT_SAMPLE_INT16 = 3
    enumerator :: TREEFFT_SAMPLE_UINT16 = 4
  end enum

  enum, bind(c) ! treefft_filter_form
    enumerator :: TREEFFT_FILTER_DATA = 0
    enumerator :: TREEFFT_FILTER_SPECTRUM = 1
    enumerator :: TREEFFT_FILTER_REAL_SPECTRUM = 2
  end enum

  enum, bind(c) ! treefft_range
    enumerator :: TREEFFT_LEADING = 0
    enumerator :: TREEFFT_LOW_MODES = 1
    enumerator :: TREEFFT_CENTRED_MODES = 2
  end enum

  enum, bind(c) ! treefft_effort
    enumerator :: TREEFFT_ESTIMATE = 0
    enumerator :: TREEFFT_MEASURE = 1
    enumerator :: TREEFFT_EXHAUSTIVE = 2
  end enum

  enum, bind(c) ! treefft_compilation
    enumerator :: TREEFFT_COMPILE_EAGER = 0
    enumerator :: TREEFFT_COMPILE_ADAPTIVE = 1
    enumerator :: TREEFFT_COMPILE_DEFERRED = 2
    enumerator :: TREEFFT_COMPILE_NEVER = 3
  end enum

  enum, bind(c) ! treefft_axis_type
    enumerator :: TREEFFT_AXIS_COMPLEX = 0
    enumerator :: TREEFFT_AXIS_REAL = 1
    enumerator :: TREEFFT_AXIS_LOOP = 2
    enumerator :: TREEFFT_AXIS_DCT1 = 3
    enumerator :: TREEFFT_AXIS_DCT2 = 4
    enumerator :: TREEFFT_AXIS_DCT3 = 5
    enumerator :: TREEFFT_AXIS_DCT4 = 6
    enumerator :: TREEFFT_AXIS_DST1 = 7
    enumerator :: TREEFFT_AXIS_DST2 = 8
    enumerator :: TREEFFT_AXIS_DST3 = 9
    enumerator :: TREEFFT_AXIS_DST4 = 10
  end enum

  enum, bind(c) ! treefft_array_role
    enumerator :: TREEFFT_INPUT = 0
    enumerator :: TREEFFT_OUTPUT = 1
    enumerator :: TREEFFT_LOOKUP = 2
    enumerator :: TREEFFT_SUM = 3
  end enum

  enum, bind(c) ! treefft_stage_kind
    enumerator :: TREEFFT_POINTWISE = 0
    enumerator :: TREEFFT_FORWARD = 1
    enumerator :: TREEFFT_INVERSE = 2
  end enum

  type, bind(c) :: treefft_linked_callback
    type(c_ptr) :: symbol = c_null_ptr
    type(c_ptr) :: code = c_null_ptr
    integer(c_size_t) :: code_bytes = 0
  end type

  type, bind(c) :: treefft_layout
    integer(c_int64_t) :: strides(TREEFFT_MAX_RANK) = 0
    integer(c_int64_t) :: batch_stride = 0
    integer(c_int64_t) :: offset = 0
    integer(c_size_t) :: shape(TREEFFT_MAX_RANK) = 0
    logical(c_bool) :: planar = .false.
    logical(c_bool) :: callback = .false.
    type(c_ptr) :: source = c_null_ptr
    type(c_ptr) :: expression = c_null_ptr
    type(c_ptr) :: linked = c_null_ptr
    integer(c_int64_t) :: reserved(13) = 0
    logical(c_bool) :: explicit_strides = .false.
    integer(c_int) :: range = 0
  end type

  type, bind(c) :: treefft_problem
    integer(c_int) :: kind = 0
    integer(c_int) :: precision = 0
    integer(c_int) :: rank = 0
    integer(c_int32_t) :: axes = 0
    integer(c_size_t) :: shape(TREEFFT_MAX_RANK) = 0
    integer(c_size_t) :: batch = 0
    logical(c_bool) :: in_place = .false.
    real(c_double) :: scale = 0
    integer(c_int) :: norm = 0
    type(treefft_layout) :: input
    type(treefft_layout) :: output
    integer(c_int) :: types(TREEFFT_MAX_RANK) = 0
    integer(c_int) :: sample = 0
    logical(c_bool) :: window = .false.
    integer(c_size_t) :: start(TREEFFT_MAX_RANK) = 0
    logical(c_bool) :: centred = .false.
    logical(c_bool) :: power = .false.
    integer(c_int) :: filter_form = 0
    type(treefft_layout) :: filter
    logical(c_bool) :: filter_per_item = .false.
    logical(c_bool) :: correlate = .false.
    logical(c_bool) :: linear = .false.
    integer(c_int64_t) :: reserved(31) = 0
    logical(c_bool) :: explicit_batch = .false.
  end type

  type, bind(c) :: treefft_options
    type(c_ptr) :: scheme = c_null_ptr
    type(c_ptr) :: profile = c_null_ptr
    logical(c_bool) :: checked = .false.
    logical(c_bool) :: may_overwrite_input = .false.
    type(c_funptr) :: on_source = c_null_funptr
    type(c_ptr) :: context = c_null_ptr
    integer(c_int) :: effort = 0
    integer(c_int) :: warmup = 0
    integer(c_int) :: iterations = 0
    integer(c_int) :: dispatches = 0
    real(c_double) :: time_limit = 0
    logical(c_bool) :: no_wisdom = .false.
    integer(c_int64_t) :: reserved(27) = 0
    integer(c_int) :: compilation = 0
  end type

  type, bind(c) :: treefft_callback
    type(c_funptr) :: function = c_null_funptr
    type(c_ptr) :: data = c_null_ptr
  end type

  type, bind(c) :: treefft_pass
    type(c_ptr) :: scheme = c_null_ptr
    integer(c_size_t) :: index = 0
    integer(c_size_t) :: count = 0
    integer(c_size_t) :: traffic_bytes = 0
    type(c_ptr) :: output = c_null_ptr
    integer(c_size_t) :: output_bytes = 0
    integer(c_int) :: output_precision = 0
  end type

  type, bind(c) :: treefft_execution
    type(c_ptr) :: stream = c_null_ptr
    type(c_ptr) :: work = c_null_ptr
    integer(c_size_t) :: work_bytes = 0
    type(c_ptr) :: input_imaginary = c_null_ptr
    type(c_ptr) :: output_imaginary = c_null_ptr
    type(treefft_callback) :: load
    type(treefft_callback) :: store
    type(c_ptr) :: filter = c_null_ptr
    type(c_ptr) :: window = c_null_ptr
    type(c_funptr) :: on_pass = c_null_funptr
    type(c_ptr) :: context = c_null_ptr
    integer(c_int64_t) :: reuses_filter = 0
    integer(c_int64_t) :: reserved(15) = 0
  end type

  type, bind(c) :: treefft_cache_settings
    type(c_ptr) :: path = c_null_ptr
    type(c_ptr) :: system_path = c_null_ptr
    integer(c_size_t) :: limit_bytes = 0
    logical(c_bool) :: no_read = .false.
    logical(c_bool) :: no_write = .false.
    integer(c_int64_t) :: reserved(16) = 0
  end type

  type, bind(c) :: treefft_kernel_info
    type(c_ptr) :: name = c_null_ptr
    logical(c_bool) :: compiled = .false.
    integer(c_int) :: threads = 0
    integer(c_int) :: registers = 0
    integer(c_int) :: spilled_registers = 0
    integer(c_size_t) :: scratch_bytes = 0
    integer(c_size_t) :: local_bytes = 0
    integer(c_size_t) :: code_bytes = 0
  end type

  type, bind(c) :: treefft_target
    type(c_ptr) :: name = c_null_ptr
    integer(c_int) :: units = 0
    integer(c_size_t) :: cache_bytes = 0
    logical(c_bool) :: hipcc = .false.
    type(c_funptr) :: on_kernel = c_null_funptr
    type(c_ptr) :: context = c_null_ptr
    integer(c_int) :: megahertz = 0, gigabytes_per_second = 0
    integer(c_int64_t) :: reserved(15) = 0
  end type

  type, bind(c) :: treefft_device_info
    type(c_ptr) :: backend = c_null_ptr
    type(c_ptr) :: name = c_null_ptr
    type(c_ptr) :: profile = c_null_ptr
    integer(c_int) :: index = 0
    integer(c_int) :: count = 0
    integer(c_size_t) :: free_bytes = 0
    integer(c_size_t) :: total_bytes = 0
    integer(c_int64_t) :: reserved(16) = 0
  end type

  type, bind(c) :: treefft_array
    type(c_ptr) :: name = c_null_ptr
    integer(c_int) :: role = 0
    logical(c_bool) :: real = .false.
    integer(c_int) :: components = 0
    integer(c_size_t) :: shape(TREEFFT_MAX_RANK) = 0
    integer(c_int) :: range = 0
    integer(c_int64_t) :: strides(TREEFFT_MAX_RANK) = 0
    integer(c_int64_t) :: component_stride = 0
    integer(c_int64_t) :: batch_stride = 0
    integer(c_int32_t) :: absent_axes = 0
    type(c_ptr) :: indices = c_null_ptr
    integer(c_size_t) :: index_count = 0
    logical(c_bool) :: overlap_add = .false.
    integer(c_int) :: fold_count = 0
    integer(c_int64_t) :: fold_stride = 0
    type(c_ptr) :: fold_weights = c_null_ptr
    integer(c_int64_t) :: reserved(16) = 0
  end type

  type, bind(c) :: treefft_stage
    integer(c_int) :: kind = 0
    integer(c_int32_t) :: axes = 0
    type(c_ptr) :: code = c_null_ptr
    integer(c_int64_t) :: reserved(8) = 0
  end type

  type, bind(c) :: treefft_operator
    integer(c_int) :: precision = 0
    integer(c_int) :: rank = 0
    integer(c_size_t) :: shape(TREEFFT_MAX_RANK) = 0
    integer(c_int) :: types(TREEFFT_MAX_RANK) = 0
    integer(c_size_t) :: batch = 0
    logical(c_bool) :: in_place = .false.
    type(treefft_array) :: arrays(TREEFFT_MAX_ARRAYS)
    type(c_ptr) :: scalars = c_null_ptr
    type(treefft_stage) :: stages(TREEFFT_MAX_STAGES)
    integer(c_int64_t) :: reserved(32) = 0
  end type

  type, bind(c) :: treefft_brick
    integer(c_size_t) :: lower(TREEFFT_MAX_RANK) = 0
    integer(c_size_t) :: upper(TREEFFT_MAX_RANK) = 0
    integer(c_size_t) :: batch_lower = 0
    integer(c_size_t) :: batch_upper = 0
    integer(c_int64_t) :: strides(TREEFFT_MAX_RANK) = 0
    integer(c_int64_t) :: batch_stride = 0
    integer(c_int64_t) :: offset = 0
    integer(c_int) :: device = 0
    integer(c_int64_t) :: reserved(8) = 0
  end type

  type, bind(c) :: treefft_distribution
    type(c_ptr) :: inputs = c_null_ptr
    type(c_ptr) :: outputs = c_null_ptr
    integer(c_size_t) :: input_count = 0
    integer(c_size_t) :: output_count = 0
    type(c_ptr) :: transport = c_null_ptr
    type(c_ptr) :: group = c_null_ptr
    integer(c_size_t) :: chunk_bytes = 0
    integer(c_size_t) :: message_bytes = 0
    logical(c_bool) :: staged = .false.
    integer(c_int64_t) :: device_mask = 0
    integer(c_int64_t) :: reserved(15) = 0
  end type

  type, bind(c) :: treefft_distributed_info
    integer(c_size_t) :: work_bytes = 0
    integer(c_size_t) :: pinned_bytes = 0
    integer(c_size_t) :: sent_bytes = 0
    integer(c_size_t) :: total_bytes = 0
    integer(c_int) :: exchanges = 0
    integer(c_int64_t) :: reserved(16) = 0
  end type

  interface
    integer(c_int) function treefft_bricks_propose(problem, parts, part, transposed, input, output) bind(c)
      import
      type(treefft_problem), intent(in) :: problem
      integer(c_int), value :: parts, part
      logical(c_bool), value :: transposed
      type(treefft_brick), intent(out) :: input, output
    end function

    integer(c_int) function treefft_distributed_create(plan, problem, distribution, options) bind(c)
      import
      type(c_ptr), intent(out) :: plan
      type(treefft_problem), intent(in) :: problem
      type(treefft_distribution), intent(in) :: distribution
      type(c_ptr), value :: options
    end function

    subroutine treefft_distributed_destroy(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end subroutine

    type(c_ptr) function treefft_distributed_text(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end function

    integer(c_int) function treefft_distributed_get(plan, info) bind(c)
      import
      type(c_ptr), value :: plan
      type(treefft_distributed_info), intent(out) :: info
    end function

    integer(c_int) function treefft_distributed_execute(plan, inputs, outputs, stream) bind(c)
      import
      type(c_ptr), value :: plan, stream
      type(c_ptr), intent(in) :: inputs(*), outputs(*)
    end function

    integer(c_int) function treefft_distributed_operator_create(plan, description, distribution, options) bind(c)
      import
      type(c_ptr), intent(out) :: plan
      type(treefft_operator), intent(in) :: description
      type(treefft_distribution), intent(in) :: distribution
      type(c_ptr), value :: options
    end function

    integer(c_int) function treefft_distributed_operator_get_brick(plan, part, array, brick) bind(c)
      import
      type(c_ptr), value :: plan
      integer(c_int), value :: part, array
      type(treefft_brick), intent(out) :: brick
    end function

    integer(c_int) function treefft_distributed_operator_execute(plan, arrays, scalars, stream) bind(c)
      import
      type(c_ptr), value :: plan, scalars, stream
      type(c_ptr), intent(in) :: arrays(*)
    end function

    ! These two are in libtreefft_mpi.
    type(c_ptr) function treefft_mpi_transport() bind(c)
      import
    end function

    integer(c_int64_t) function treefft_mpi_convert_communicator(fortran_handle) bind(c)
      import
      integer(c_int), value :: fortran_handle
    end function

    integer(c_int) function treefft_operator_plan_create(plan, description, options) bind(c)
      import
      type(c_ptr), intent(out) :: plan
      type(treefft_operator), intent(in) :: description
      type(c_ptr), value :: options
    end function

    integer(c_int) function treefft_operator_execute(plan, arrays, scalars, execution) bind(c)
      import
      type(c_ptr), value :: plan
      type(c_ptr), intent(in) :: arrays(*)
      type(c_ptr), value :: scalars, execution
    end function

    integer(c_int) function treefft_plan_create(plan, problem, options) bind(c)
      import
      type(c_ptr), intent(out) :: plan
      type(treefft_problem), intent(in) :: problem
      type(c_ptr), value :: options
    end function

    subroutine treefft_plan_destroy(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end subroutine

    integer(c_size_t) function treefft_plan_work_bytes(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end function

    logical(c_bool) function treefft_plan_is_interpreted(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end function

    integer(c_int) function treefft_plan_compile(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end function

    integer(c_int) function treefft_work_bytes(problem, options, bytes) bind(c)
      import
      type(treefft_problem), intent(in) :: problem
      type(c_ptr), value :: options
      integer(c_size_t), intent(out) :: bytes
    end function

    type(c_ptr) function treefft_plan_text(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end function

    integer(c_int) function treefft_execute(plan, input, output, execution) bind(c)
      import
      type(c_ptr), value :: plan
      type(c_ptr), value :: input
      type(c_ptr), value :: output
      type(c_ptr), value :: execution
    end function

    integer(c_size_t) function treefft_next_fast_length(length) bind(c)
      import
      integer(c_size_t), value :: length
    end function

    type(c_ptr) function treefft_last_error() bind(c)
      import
    end function

    type(c_ptr) function treefft_version() bind(c)
      import
    end function

    integer(c_int) function treefft_cache_configure(settings) bind(c)
      import
      type(c_ptr), value :: settings
    end function

    integer(c_int) function treefft_cache_serialize(buffer, bytes) bind(c)
      import
      type(c_ptr), intent(out) :: buffer
      integer(c_size_t), intent(out) :: bytes
    end function

    integer(c_int) function treefft_cache_deserialize(buffer, bytes) bind(c)
      import
      type(c_ptr), value :: buffer
      integer(c_size_t), value :: bytes
    end function

    subroutine treefft_trim() bind(c)
    end subroutine

    integer(c_int) function treefft_wisdom_export(json) bind(c)
      import
      type(c_ptr), intent(out) :: json
    end function

    integer(c_int) function treefft_wisdom_import(json, bytes) bind(c)
      import
      type(c_ptr), value :: json
      integer(c_size_t), value :: bytes
    end function

    integer(c_int) function treefft_wisdom_forget() bind(c)
      import
    end function

    integer(c_int) function treefft_precompile(problem, options, target) bind(c)
      import
      type(treefft_problem), intent(in) :: problem
      type(c_ptr), value :: options
      type(treefft_target), intent(in) :: target
    end function

    integer(c_int) function treefft_device_get(info) bind(c)
      import
      type(treefft_device_info), intent(out) :: info
    end function

    integer(c_int) function treefft_device_set(index) bind(c)
      import
      integer(c_int), value :: index
    end function

    integer(c_int) function treefft_prefer_vendor(vendor) bind(c)
      import
      integer(c_int), value :: vendor
    end function

    integer(c_int) function treefft_allocate(memory, bytes) bind(c)
      import
      type(c_ptr), intent(out) :: memory
      integer(c_size_t), value :: bytes
    end function

    subroutine treefft_free(memory) bind(c)
      import
      type(c_ptr), value :: memory
    end subroutine

    integer(c_int) function treefft_copy(to, from, bytes) bind(c)
      import
      type(c_ptr), value :: to
      type(c_ptr), value :: from
      integer(c_size_t), value :: bytes
    end function

    integer(c_int) function treefft_stream_create(stream) bind(c)
      import
      type(c_ptr), intent(out) :: stream
    end function

    subroutine treefft_stream_destroy(stream) bind(c)
      import
      type(c_ptr), value :: stream
    end subroutine

    integer(c_int) function treefft_synchronize(stream) bind(c)
      import
      type(c_ptr), value :: stream
    end function

    integer(c_int) function treefft_timer_create(timer) bind(c)
      import
      type(c_ptr), intent(out) :: timer
    end function

    subroutine treefft_timer_destroy(timer) bind(c)
      import
      type(c_ptr), value :: timer
    end subroutine

    integer(c_int) function treefft_timer_start(timer, stream) bind(c)
      import
      type(c_ptr), value :: timer
      type(c_ptr), value :: stream
    end function

    integer(c_int) function treefft_timer_stop(timer, stream, seconds) bind(c)
      import
      type(c_ptr), value :: timer
      type(c_ptr), value :: stream
      real(c_double), intent(out) :: seconds
    end function
  end interface

contains

  ! What treefft_last_error(), treefft_plan_text() or treefft_version() gives, as a Fortran string.
  function treefft_string(text) result(string)
    type(c_ptr), intent(in) :: text
    character(:), allocatable :: string
    character(kind=c_char), pointer :: characters(:)
    interface
      integer(c_size_t) function strlen(text) bind(c)
        import
        type(c_ptr), value :: text
      end function
    end interface
    call c_f_pointer(text, characters, [strlen(text)])
    allocate (character(size(characters)) :: string)
    string = transfer(characters, string)
  end function
end module
