// Threads that share out numbered tasks.
//
// Tasks are claimed one by one, and the caller waits for the tasks, not for the threads: a worker that has lost
// its core holds up at most the one task that it has begun. Idle workers spin briefly and then sleep.
#pragma once

#include <atomic>
#include <memory>

namespace alento {

class Pool {
  public:
    explicit Pool(int threads);
    Pool(const Pool&) = delete;
    ~Pool();

    int threads() const { return threads_; }

    // Calls `task(i)` for each i below `count`; it must not throw. A second caller at the same time works alone.
    template <class Task>
    void run(int count, const Task& task) {
        dispatch(count, &task, [](const void* erased, int index) { (*static_cast<const Task*>(erased))(index); });
    }

  private:
    using Call = void (*)(const void*, int);
    struct Shared;

    void dispatch(int count, const void* task, Call call);

    int threads_;
    std::shared_ptr<Shared> shared_;  // the workers are never joined, since a forked process has none
};

}  // namespace alento
