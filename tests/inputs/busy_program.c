// Maps, resizes and unmaps from several threads, and at the end prints how many bytes Linux says
// it has mapped. The argument makes it start other processes, or replace itself from a thread.
#define _GNU_SOURCE
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kThreads = 4, kRounds = 40, kPage = 4096 };

static void *churn(void *seed_argument) {
  unsigned seed = (unsigned)(long)seed_argument;
  for (int round = 0; round < kRounds; round++) {
    size_t size = (1 + rand_r(&seed) % 40) * kPage;
    char *p = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (round % 3 == 0) {
      size_t new_size = (1 + rand_r(&seed) % 90) * kPage;
      p = mremap(p, size, new_size, MREMAP_MAYMOVE);
      size = new_size;
    }
    if (round % 4 == 0) mprotect(p, kPage, PROT_READ);
    if (round % 6 == 0) munmap(p + 1, kPage);
    if (round % 7 == 0) madvise(p, size, MADV_DONTNEED);
    if (round % 5 == 0) fputs(round % 2 ? "Working (hard)\n" : "Dot.", stderr);
    if (round % 5 != 0) munmap(p, size);
  }
  return NULL;
}

static void *replace_process(void *path) {
  execl(path, path, "threads", NULL);
  abort();
}

static void start_children(void) {
  if (fork() == 0) {
    churn(NULL);
    _exit(0);
  }
  pid_t child;
  posix_spawnp(&child, "true", NULL, NULL, (char *[]){"true", NULL}, environ);
  if (vfork() == 0) {
    execlp("true", "true", NULL);
    _exit(1);
  }
  while (wait(NULL) > 0) {
  }
}

// Leaves out what execve itself mapped, since no call in the log shows that.
static void print_mapped_bytes(const char *program) {
  FILE *maps = fopen("/proc/self/maps", "r");
  char line[4400];
  unsigned long total = 0;
  while (fgets(line, sizeof line, maps)) {
    unsigned long start, end;
    sscanf(line, "%lx-%lx", &start, &end);
    int is_from_execve = strstr(line, program) || strstr(line, "/ld-") || strstr(line, "[stack") ||
                         strstr(line, "[v");
    total += is_from_execve ? 0 : end - start;
  }
  printf("%lu\n", total);
  fflush(stdout);
}

int main(int argc, char **argv) {
  const char *mode = argv[argc - 1];
  pthread_t threads[kThreads + 1];
  for (long i = 0; i < kThreads; i++) pthread_create(&threads[i], NULL, churn, (void *)(i + 1));
  if (strcmp(mode, "children") == 0) start_children();
  if (strcmp(mode, "exec") == 0) {
    pthread_create(&threads[kThreads], NULL, replace_process, argv[0]);
    pause();
  }
  for (int i = 0; i < kThreads; i++) pthread_join(threads[i], NULL);
  print_mapped_bytes(argv[0]);
  if (strcmp(mode, "orphan") == 0 && fork() == 0) {
    usleep(50000);
    churn(NULL);
  }
}
