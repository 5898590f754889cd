/* Structs that are hashed or compared as bytes must have no padding, because padding bytes have unspecified values. */
#pragma once

/* Lists every member of a struct, up to 32. It fails to compile if there is padding or an unlisted member. */
#define ASSERT_NO_PADDING(type, ...)                                                                                   \
  static_assert(sizeof(type) == 0 RESCAN_32_TIMES(ADD_MEMBER_SIZES(type, __VA_ARGS__)),                                \
                #type " is hashed as bytes, but has padding or a member that is not listed")

/* A macro cannot call itself, so each step defers the next to a later scan of the expansion. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the terms continue a sum. */
#define ADD_MEMBER_SIZES(type, member, ...)                                                                            \
  +sizeof(((type *)0)->member) __VA_OPT__(DEFER_MEMBER_SIZES EMPTY_ARGUMENTS(type, __VA_ARGS__))
/* NOLINTEND(bugprone-macro-parentheses) */
#define DEFER_MEMBER_SIZES() ADD_MEMBER_SIZES
#define EMPTY_ARGUMENTS ()
#define RESCAN_32_TIMES(...) RESCAN_8_TIMES(RESCAN_8_TIMES(RESCAN_8_TIMES(RESCAN_8_TIMES(__VA_ARGS__))))
#define RESCAN_8_TIMES(...) RESCAN_TWICE(RESCAN_TWICE(RESCAN_TWICE(RESCAN_TWICE(__VA_ARGS__))))
#define RESCAN_TWICE(...) RESCAN_ONCE(RESCAN_ONCE(__VA_ARGS__))
#define RESCAN_ONCE(...) __VA_ARGS__
