// A run's steps, screenshots and video, kept in step with each other.

/* global all -- the three scripts are joined into one */

/** @param {HTMLElement} player */
function makePlayer(player) {
  const [steps, stills, segments] = ['.steps button', '.still', '.timeline i'].map((part) => all(part, player));
  const [video, play, playhead] = ['video', '[data-play]', '.playhead'].map((part) => all(part, player)[0]);
  const startOf = (index) => Number(steps[index]?.dataset.start ?? 0);
  let from = 0;

  const highlight = (chosen) =>
    steps.forEach((step, index) => {
      step.ariaCurrent = index === chosen ? 'step' : null;
      segments[index].classList.toggle('current', index === chosen);
    });
  const showStill = (chosen) => {
    stills.forEach((still, index) => (still.hidden = index !== chosen));
    playhead.hidden = chosen >= 0;
    if (video) video.hidden = chosen >= 0;
    if (chosen < 0) return;
    video?.pause();
    highlight(chosen);
  };
  const choose = (index) => {
    from = startOf(index);
    showStill(index);
  };

  steps.forEach((step, index) => {
    step.onclick = segments[index].onclick = () => choose(index);
    step.onkeydown = (event) => {
      const next = steps[index + { ArrowUp: -1, ArrowDown: 1 }[event.key]];
      if (!next) return;
      event.preventDefault();
      next.focus();
      next.click();
    };
  });
  const failed = steps.findIndex((step) => step.matches('.failed'));
  showStill(failed < 0 ? steps.length - 1 : failed);
  if (!video) return;

  play.onclick = () => {
    if (!video.paused) return video.pause();
    if (video.hidden) video.currentTime = from / 1000;
    showStill(-1);
    video.play().catch((error) => {
      if (error.name === 'NotSupportedError') Object.assign(play, { disabled: true, textContent: 'This browser cannot play it' });
    });
  };
  video.onplay = video.onpause = () => {
    if (!play.disabled) play.textContent = video.paused ? 'Play video' : 'Pause';
  };
  video.ontimeupdate = () => {
    if (video.hidden) return;
    const now = video.currentTime * 1000;
    playhead.style.left = `${Math.min(99.5, (100 * now) / Number(player.dataset.span))}%`;
    highlight(Math.max(0, steps.findLastIndex((_, index) => startOf(index) <= now)));
  };
}

document.querySelectorAll('.player').forEach(makePlayer);
