//! Grows the wasm's memory in large steps.
//!
//! The allocator asks for 64 KiB at a time, and V8 takes every growth for memory pressure and collects its own heap.
//! That was a third of the time on a large library. Pages that are never touched cost nothing.

use std::arch::wasm32::memory_size;
use std::cell::Cell;

const PAGE_BYTES: usize = 64 << 10;
const MIN_STEP_BYTES: usize = 16 << 20;
const MAX_STEP_BYTES: usize = 512 << 20;

thread_local! {
    static PAGES: Cell<usize> = const { Cell::new(0) };
}

/// If the memory has had to grow since the last call, doubles it. The allocator keeps what is freed.
pub fn make_room() {
    let pages = memory_size::<0>();
    if pages > PAGES.get() {
        let mut room = Vec::<u8>::new();
        let _ = room.try_reserve_exact(pages.saturating_mul(PAGE_BYTES).clamp(MIN_STEP_BYTES, MAX_STEP_BYTES));
        drop(std::hint::black_box(room));
        PAGES.set(memory_size::<0>());
    }
}
