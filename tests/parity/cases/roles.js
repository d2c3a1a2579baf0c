// Roles, names and ARIA snapshots.

const outline = (html) => async () => {
  await page.setContent(html);
  return page.locator('body').ariaSnapshot();
};

await show('');
await check(
  'outline',
  outline(
    '<header>a</header><main><header>b</header><section>c</section><section aria-label=S>d</section></main><form>e</form><form aria-label=F>f</form><form title=T>t</form><search>g</search><aside>h</aside><footer>i</footer>',
  ),
  outline(
    '<table><caption>Cap</caption><thead><tr><th>A<th>B<tbody><tr><th>r<td>1<tr><th scope=row>s<td><a href=#>2</a></table>',
  ),
  outline(
    '<table role=presentation><tr><td>x<td>y</table><table role=grid><tr><td>z</table><table><tr><th>only</table><table><tr><td></td><th>h</table>',
  ),
  outline('<ul><li>a<li><b>b</b> c<ol><li>d</ol></ul><ul role=none><li>e</ul><dl><dt>t<dd>d</dl><menu><li>m</menu>'),
  outline(
    '<img alt=""><img alt=A><img title=T><img><svg><title>S</title></svg><svg role=img aria-label=L></svg><figure><img alt=x><figcaption>F</figcaption></figure>',
  ),
  outline(
    '<input value=v placeholder=P><input title=T placeholder=P><input type=number value=3 placeholder=N><input type=range><input type=search><input list=l><datalist id=l><option>o</datalist><textarea placeholder=Q>x\ny</textarea>',
  ),
  outline(
    '<input type=submit><input type=reset><input type=button value=B><input type=image alt=I><input type=file><input type=date><input type=color><input type=hidden><label>L<input type=submit value=V></label><label>Up<input type=file></label>',
  ),
  outline(
    '<label><input type=checkbox checked>A</label><input type=radio aria-label=R disabled><div role=checkbox aria-checked=mixed>M</div><button role=switch aria-checked=true>S</button><button aria-pressed=true>P</button><button aria-pressed=mixed aria-expanded=true>Q</button>',
  ),
  outline(
    '<select aria-label=S><optgroup label=G><option>a<option selected>b</optgroup><option disabled label=L>c</select><select multiple><option selected>m</select>',
  ),
  outline(
    '<details><summary>Sum</summary>Inside</details><details open><summary>Open</summary><p>Shown</details><dialog open aria-label=D>x</dialog><dialog>y</dialog>',
  ),
  outline(
    '<h1>One</h1><div role=heading aria-level=3>Three</div><h2 aria-level=5>Five</h2><div role=heading>None</div><h3 role=none>Plain</h3><button role=none>Still</button><div role="bogus button">Second</div>',
  ),
  outline(
    '<style>.a::before{content:"< "}.a::after{content:attr(data-x)}.b::before{content:"★" / "star"}.c::after{content:"blk";display:block}</style><button class=a data-x=!>A</button><button class=b>B</button><button class=c>C</button><p class=a>p</p>',
  ),
  outline(
    '<button>a<span>b</span><div>c</div>d<br>e<img alt=f><span hidden>g</span><span aria-hidden=true>h</span><span aria-label=i>j</span></button><a href=/x title=T></a><a href=/y><img alt=Logo></a><a>no</a>',
  ),
  outline(
    '<label for=i>Give <select><option>1<option selected>2</select> of <input value=5> <input type=range value=7 aria-valuetext=seven></label><input id=i type=checkbox><button id=s aria-labelledby="s o" aria-label=Del>x</button><p id=o>file</p>',
  ),
  outline(
    '<p>a <strong>b</strong> <em>c</em> <code>d</code> <time>e</time> <mark>f</mark> <del>g</del> <ins>h</ins> <sub>i</sub></p><blockquote>q</blockquote><hr><progress value=1 max=2></progress><meter value=1></meter><output>o</output><address>ad</address><hgroup>hg</hgroup>',
  ),
  outline(
    '<p>1</p><p>true</p><p>a: b</p><p>- x</p><p>"q"</p><p>a #b</p><p>{x}</p><p>[x]</p><p>x[0]</p><button>a: b</button><button>it\'s "q"</button><a href="#">h</a><a href="">e</a><p>back\\slash</p>',
  ),
  outline(
    '<div id=h><b slot=s>Slotted</b><i>Unused</i></div><script>h.attachShadow({mode:"open"}).innerHTML="<button><slot name=s></slot> <slot name=t>Fallback</slot></button><label for=x>In</label><input id=x>"</script>',
  ),
  outline(
    '<div role=list aria-owns="b a"></div><div role=listitem id=a>A</div><div role=listitem id=b>B</div><div style="visibility:hidden"><button style="visibility:visible">V</button>t</div><div style=display:contents><button>C</button></div><div inert><button>I</button></div>',
  ),
  outline(
    '<fieldset disabled><legend>Leg <button>in</button></legend><button>out</button></fieldset><div aria-disabled=true><button>A</button><a href=#>L</a><p>p</p></div><input aria-invalid=true aria-label=Bad><div contenteditable>ce</div><div role=textbox>tb</div><iframe title=Fr></iframe>',
  ),
  outline(
    '<div role=tablist><div role=tab aria-selected=true>T</div></div><div role=tree><div role=treeitem aria-level=2 aria-expanded=false>I</div></div><div role=alert>Al</div><div role=status aria-label=St>x</div><nav aria-labelledby=nope>n</nav><div role=menuitemradio aria-checked=true>R</div><div role=tooltip>Tip</div>',
  ),
);

await page.setContent(`<button id=a>Save</button><button id=b> save   all </button><button id=c hidden>Save hidden</button>
  <input id=d type=checkbox checked><input id=e type=checkbox><div id=f role=checkbox aria-checked=mixed></div><h1 id=g>T</h1><h2 id=h>T</h2>
  <button id=i aria-pressed=true aria-describedby=g>P</button><input id=j type=password aria-label=Secret><img id=k alt=""><div id=l role=generic>x</div>`);
await check(
  'by role',
  ...[
    ['button', { name: 'save' }],
    ['button', { name: 'Save', exact: true }],
    ['button', { name: 'save all', exact: true }],
    ['button', { name: /^save/ }],
    ['button', { name: 'hidden', includeHidden: true }],
    ['button', { name: '' }],
    ['checkbox', { checked: true }],
    ['checkbox', { checked: false }],
    ['heading', { level: 2 }],
    ['button', { pressed: false }],
    ['button', { description: 'T' }],
    ['textbox'],
    ['presentation'],
    ['none'],
    ['generic'],
    ['document'],
    ['link', { checked: true }],
  ].map(
    ([role, options]) =>
      () =>
        ids(page.getByRole(role, options)),
  ),
);

await page.setContent(`<h1>Shop</h1><nav aria-label=Main><ul><li><a href=/a>One</a><li><a href=/b>Two</a><li>Three 3</ul></nav>
  <label><input type=checkbox checked>Ok</label><input aria-label=Name value=Ada><p>Some  text: here</p><button>B</button>`);
await check(
  'template',
  ...[
    '- heading "Shop" [level=1]',
    '- heading "Sho"',
    '- heading "shop"',
    '- heading [level=2]',
    '- heading: Shop',
    '- link "Two"',
    '- list:\n  - listitem: /Three \\d/',
    '- list:\n  - listitem: Three',
    '- list:\n  - /children: equal\n  - listitem\n  - listitem',
    '- list:\n  - /children: equal\n  - listitem\n  - listitem\n  - listitem',
    '- navigation:\n  - link "One"',
    '- link "One":\n  - /url: /a',
    '- link "One":\n  - /url: /b',
    '- link:\n  - /url: /.*b/',
    '- checkbox "Ok" [checked]',
    '- checkbox [checked=false]',
    '- textbox "Name": Ada',
    '- textbox: Bob',
    '- paragraph: "Some text: here"',
    '- text: Ok',
    '- button [disabled=false]',
    '- button [pressed=false]',
    '- button [expanded=false]',
    '- button\n- heading',
    'heading',
    '- /children: deep-equal\n- heading',
    '- paragraph: |\n    Some text:\n    here',
  ].map((template) => () => expect(page.locator('body')).toMatchAriaSnapshot(template, ONE_LOOK)),
);
