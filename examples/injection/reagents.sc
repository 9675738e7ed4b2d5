; Works out what to buy for a session of training Magery, in the spelling of Injection.
; It uses no game command but UO.Print, so it runs with no world.

var casts = 120

sub main()
    dim names[3], price[3], carried[3]
    var i, total = 0
    names[0] = 'Black Pearl'
    names[1] = 'Mandrake Root'
    names[2] = 'Spider Silk'
    names[3] = 'Sulfurous Ash'
    for i = 0 to 3
        price[i] = 3 + 2 * (i == 0)
        carried[i] = 45 * i
    next

    i = 0
    repeat
        total = total + shop.buy(names[i], casts - carried[i], price[i])
        wait (600) ; the vendor ignores anyone who talks faster
        i = i + 1
    until i > 3
    uo.print('Spent ' + str(total) + ' gold in ' + str(Now() / 1000) + ' s')
endsub

sub shop.buy(name, amount, each_price)
    if not amount > 0 then
        UO.Print(name + ': enough')
        return 0
    endif
    UO.Print(name + ': buy ' + str(amount));
    return amount * each_price
end sub
